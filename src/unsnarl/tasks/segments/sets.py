"""Finds and reads sets of labelled sentences: the public ones, and those of `collect articles`."""

from collections.abc import Iterator
from itertools import repeat
from pathlib import Path

from unsnarl.analyses.segments.documents import Document
from unsnarl.analyses.segments.passage import UNITS, Sentence, Unit
from unsnarl.errors import InputError
from unsnarl.formats.sentences import json_lines, read_sentences
from unsnarl.tasks.splits import set_name

_WIKIPEDIA = "Wikipedia's editors; CC BY-SA"
_QMSUM = "topics marked by the annotators of Zhong et al. (QMSum); MIT for the labels"

#: Each public set's unit and credit.
PUBLIC: dict[str, tuple[Unit, str]] = {
    "en_wiki_paragraphs": ("paragraph", _WIKIPEDIA),
    "en_wiki_sections": ("section", _WIKIPEDIA),
    "ru_wikinews": ("paragraph", "gathered for NEREL by Loukachevitch et al.; no licence stated"),
    "ru_blog": ("paragraph", "Ivan Grishaev's blog; no licence stated"),
    "dlg_tiage": ("topic", "labelled by the annotators of Xie et al. (TIAGE); MIT"),
    "dlg_superdialseg": ("topic", "Jiang et al., from Doc2Dial by Feng et al.; MIT"),
    "dlg_sgd": ("topic", "Rastogi et al. and their crowd workers; CC BY-SA 4.0"),
    "dlg_ami": ("topic", f"the AMI meetings, {_QMSUM}"),
    "dlg_icsi": ("topic", f"the ICSI meetings, {_QMSUM}"),
    "dlg_dialseg711": ("topic", "Xu et al.; no licence stated"),
    "ru_news": ("paragraph", "gathered for RuCoCo by Dobrovolskii et al.; CC BY-NC 4.0"),
    "ru_tech": ("paragraph", "Doka, Web Standards and Hexlet Guides; not for commercial use"),
    "ru_tech_sections": ("section", "Doka, Web Standards and Hexlet Guides; as ru_tech"),
    "en_news": ("paragraph", "BBC News, gathered by Greene and Cunningham; research use"),
    "en_gum": ("paragraph", "Zeldes et al. (GUM); Creative Commons licences, by genre"),
    "en_wiki300": ("section", f"chosen by Badjatiya et al.; {_WIKIPEDIA}"),
    "en_clinical": ("section", "prepared by Eisenstein and Barzilay; no licence stated"),
    "en_choi": ("topic", "Choi, from the Brown corpus; no licence stated"),
    "en_manifesto": ("topic", "the Manifesto Project's coders; no licence stated"),
}


def read_set(file: Path, unit: Unit | None = None, encoding: str | None = None) -> list[Document]:
    """Without a unit, a public set has its own, and any other set stands for every unit."""
    name, documents = set_name(file), []
    units = (unit,) if unit else (PUBLIC[name][0],) if name in PUBLIC else UNITS
    for (position, rows), speakers in zip(
        read_sentences(file, encoding), _speakers(file), strict=False
    ):
        if any(label not in (0, 1) for _, label in rows):
            raise InputError(f"{position}: each label must be 1, to open a segment, or 0.")
        if speakers is not None and not (isinstance(speakers, list) and len(speakers) == len(rows)):
            raise InputError(f"{position}: its list of speakers must have one for each sentence.")
        if rows:
            names = map(str, speakers) if speakers else repeat(None)
            sentences = [Sentence(text, who) for (text, _), who in zip(rows, names, strict=False)]
            documents.append(Document(sentences, [1, *(int(x) for _, x in rows[1:])], units, name))
    if not documents:
        raise InputError(f"{file} holds no documents. Check the path.")
    return documents


def _speakers(file: Path) -> Iterator[object]:
    """`train.speakers.jsonl`, if it is there, has a list of speakers for each document."""
    beside = file.with_name(file.name.replace(".jsonl", ".speakers.jsonl"))
    if beside != file and beside.is_file():
        yield from (speakers for _, speakers in json_lines(beside))
    yield from repeat(None)
