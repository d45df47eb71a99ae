"""Train the bundled normalize models.

    python -m training.normalize [english] [jin] [LANGUAGE...]

With no name, all are rebuilt.
"""

import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec.structs import replace

import unsnarl
from training import DATA
from training.credits import credited
from training.normalize import corpus, lexicons
from training.normalize.practice import practice
from unsnarl.analyses.normalize import fit, lexicon, metrics
from unsnarl.analyses.normalize.context import Reader
from unsnarl.analyses.normalize.jin import train as jin
from unsnarl.analyses.normalize.memory import Memory
from unsnarl.analyses.normalize.posts import Collection, Post
from unsnarl.analyses.normalize.speller import Reach
from unsnarl.analyses.normalize.train import from_scratch, reach_for, train
from unsnarl.analyses.training import Job, Trained
from unsnarl.models import BUNDLED, open_model, save_model
from unsnarl.tasks.normalize.corpora import Corpus, find_corpora
from unsnarl.text.encoder import static_encoder

#: Each model but the English ones, with its name and the languages of its lexicon.
LANGUAGES = {
    "da": ("Danish", "da"),
    "de": ("German", "de"),
    "es": ("Spanish", "es"),
    "hr": ("Croatian", "sh"),
    "id": ("Indonesian", "id"),
    "iden": ("Indonesian mixed with English", "id", "en"),
    "it": ("Italian", "it"),
    "nl": ("Dutch", "nl"),
    "sl": ("Slovene", "sl"),
    "sr": ("Serbian", "sh"),
    "tr": ("Turkish", "tr"),
    "trde": ("Turkish mixed with German", "tr", "de"),
    "vi": ("Vietnamese", "vi"),
}
ENGLISH = fit.Settings(folds=10, members=3, epochs=5)
FOREIGN = fit.Settings()
#: Chosen by cross-validation on the training tweets.
ENGLISH_THRESHOLD = 0.45

CORPORA = {each.title: each for each in find_corpora(DATA / "normalize")}


def prepared() -> tuple[lexicon.Lexicon, lexicon.Lexicon, set[str], corpus.Corpus]:
    counted, spare = corpus.read()
    counts = lexicons.English(counted)
    return counts.lexicon(with_terms=True), counts.lexicon(with_terms=False), counts.terms, spare


def english() -> None:
    """`en` holds the lexicon, and the other English models borrow it."""
    words, without_terms, terms, spare = prepared()
    extra_credits = corpus.CREDITS | credited("UD English EWT dev")

    def trained(sets: Sequence[Corpus], reach: Reach, share: float) -> Trained:
        posts = [post for each in sets for post in each.read()]
        memory = Memory().plus(posts)
        made = practice(spare, words, memory, terms, share)
        more = list(fit.examples(Reader(without_terms, memory), made))
        manifest, files = from_scratch(posts, words, reach, ENGLISH, more)
        return Trained(replace(manifest, thresholds={"edit": ENGLISH_THRESHOLD}), files)

    sets = [CORPORA["multilexnorm en train"], CORPORA["multilexnorm en dev"]]
    model = trained(sets, Reach(("en",)), 1)
    model.files[lexicon.FILE] = words.to_bytes()
    bundle("en", "English: expands gonna and keeps lol.", model, sets, extra_credits)
    measure("en", CORPORA["multilexnorm en test"])
    sets = [CORPORA["wnut2015 train"]]
    model = trained(sets, reach_for("en"), 0.25)
    bundle("en-wnut", "English: expands lol and keeps gonna.", model, sets, extra_credits)
    measure("en-wnut", CORPORA["wnut2015 test"])


def published() -> None:
    sets = [CORPORA["wnut2015 train"]]
    model = jin.train(Job([Collection("en", sets[0].read())], static_encoder(), {}))
    credits = credited("emnlp_dict")
    bundle("en-jin", model.manifest.description, model, sets, credits)
    measure("en-jin", CORPORA["wnut2015 test"])


def foreign(code: str) -> None:
    name, *languages = LANGUAGES[code]
    labelled, reach = CORPORA[f"multilexnorm {code} train"], Reach(tuple(languages))
    if code == "sr":
        reach = reach_for("hr")
    words = reach.lexicon() if reach.borrows else lexicons.foreign(*languages)
    model = from_scratch(labelled.read(), words, reach, FOREIGN)
    if not reach.borrows:
        model.files[lexicon.FILE] = words.to_bytes()
    credits = credited("wordfreq") | {
        lexicons.TOKENIZER: "its tokeniser; Conneau et al., Reimers, Apache-2.0"
    }
    bundle(code, f"{name}.", model, [labelled], credits)
    if dev := CORPORA.get(f"multilexnorm {code} dev"):
        measure(code, dev)
    else:
        record(code, f"{labelled.title}, by folds", {"ERR": round(by_folds(code, _forms)[1], 1)})


def bundle(
    name: str, description: str, model: Trained, sets: Sequence[Corpus], credits: dict[str, str]
) -> None:
    data = {each.title: each.credit for each in sets} | credits
    manifest = replace(model.manifest, description=description, data=data)
    save_model(BUNDLED / name, manifest, model.files)
    print(name, flush=True)


def measure(name: str, held_out: Corpus) -> None:
    posts = held_out.read()
    record(name, held_out.title, metrics.score(posts, _forms(posts, name)))


def record(name: str, title: str, scores: dict[str, float]) -> None:
    model = open_model(name, "normalize")
    manifest = replace(model.manifest, scores={title: scores})
    save_model(model.folder, manifest, {file: model.read(file) for file in manifest.files})
    print(manifest.scores, flush=True)


def by_folds(code: str, forms: Callable[[Sequence[Post], str], list[list[str]]]) -> list[float]:
    """The ERR of most frequent replacement and ours, on five interleaved folds of train."""
    posts, baseline, outputs = [], [], []
    for others, own in fit.folds(CORPORA[f"multilexnorm {code} train"].read(), 5):
        with tempfile.TemporaryDirectory() as folder:
            save_model(Path(folder), *train(Job([Collection(code, others)], static_encoder(), {})))
            outputs += forms(own, folder)
        posts += own
        baseline += metrics.most_frequent_replacement(others, own)
    return [metrics.score(posts, each)["ERR"] for each in (baseline, outputs)]


def _forms(posts: Sequence[Post], model: str) -> list[list[str]]:
    return list(unsnarl.normalize_tokens([post.tokens for post in posts], model=model))


def main() -> None:
    parts = {"english": english, "jin": published}
    for name in sys.argv[1:] or [*parts, *LANGUAGES]:
        parts[name]() if name in parts else foreign(name)


if __name__ == "__main__":
    main()
