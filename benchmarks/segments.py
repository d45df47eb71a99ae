"""Every figure in docs/segments.md.

    python -m benchmarks.segments [quality] [chat] [speed] [published] [chonkie]

With no name, the first three run. `published` needs the train extra, and `chonkie` needs the
packages chonkie and sentence-transformers. Quality and speed are measured through the command.
"""

import json
import time
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path

import unsnarl
from benchmarks.harness import command, run_parts, table, yardstick
from training import DATA
from training.segments.floors import FLOORS, shortfall
from unsnarl.analyses.segments import metrics
from unsnarl.analyses.segments.documents import Document
from unsnarl.analyses.segments.topics import LONG
from unsnarl.formats.sentences import to_line
from unsnarl.tasks.segments.sets import PUBLIC, read_set
from unsnarl.tasks.threads.corpora import find_corpora

METRICS = ["Pk", "WD", "F1"]
OTHERS = ["ru_tech", "en_news", "en_gum", "ru_tech_sections", "en_wiki300", "en_choi", "dlg_icsi"]
TEACHER = "sentence-transformers/all-MiniLM-L6-v2"
#: A transformer chunker is slow, so it is compared on a set's first so many sentences.
SAMPLE = 600


def test_set(name: str) -> list[Document]:
    return read_set(DATA / f"segments/{name}/test.jsonl.xz")


def measure(documents: Sequence[Document], scratch: Path, *options: object) -> dict[str, float]:
    """The command is given neither labels nor speakers."""
    lines = (to_line([text for text, _ in d.sentences], [0] * len(d.labels)) for d in documents)
    (source := scratch / "sentences.jsonl").write_bytes(b"".join(lines))
    out, seconds = command(
        "segment", "--sentences", source, "--unit", documents[0].units[0], *options
    )
    found = [[label for _, label in json.loads(line)] for line in out.splitlines()]
    scores = metrics.score([document.labels for document in documents], found)
    return scores | {"rate": sum(map(len, found)) / seconds}


def quality(scratch: Path) -> None:
    def row(name: str) -> list[object]:
        scores, floors = measure(test_set(name), scratch), FLOORS.get(name, {})
        verdicts = (
            f"{m} {floor} {'MISSED' if shortfall(m, scores[m], floor) > 0 else 'held'}"
            for m, floor in floors.items()
        )
        return [name, PUBLIC[name][0], *map(scores.get, METRICS), ", ".join(verdicts)]

    table(["Test set", "Unit", *METRICS, "Floors"], map(row, [*FLOORS, *OTHERS]))


def chat(_scratch: Path) -> None:
    """No public chat has topics labelled, but a labelled conversation should seldom be cut."""

    def rows() -> Iterator[list[object]]:
        for corpus in (each for each in corpora if each.split == "dev"):
            talks = defaultdict(list)
            for number, log in enumerate(corpus.read()):
                for m in log.messages:
                    if m.id in log.labellings[0] and not m.system:
                        key = repr((number, log.labellings[0][m.id]))
                        talks[key].append({"channel": key, "author": m.author, "text": m.text})
            said = [row for talk in talks.values() if len(talk) >= LONG for row in talk]
            results = list(unsnarl.segment(said))
            topics = len({(result.channel, result.segment) for result in results})
            yield [corpus.title, len({row["channel"] for row in said}), topics, len(said)]

    with find_corpora(DATA / "threads") as corpora:
        table(["Set", "Long conversations", "Topics", "Messages"], rows())


def speed(scratch: Path) -> None:
    def row(name: str) -> list[object]:
        documents = test_set(name)
        theirs = yardstick([text for d in documents for text, _ in d.sentences])
        rate = measure(documents, scratch)["rate"]
        return [name, rate, theirs, rate / theirs]

    names = ["en_wiki_paragraphs", "dlg_dialseg711"]
    table(["Test set", "Sentences a second", "Yardstick", "Times the yardstick"], map(row, names))

    print()
    for megabytes in (5, 50):
        (scratch / "wall.txt").write_text("words with no marks " * 50_000 * megabytes)
        taken = command("segment", scratch / "wall.txt", "--max-size", 2000, "-o", "-").seconds
        print(f"{megabytes} MB with no punctuation: {taken:.1f} s.")


def published(scratch: Path) -> None:
    def rows() -> Iterator[list[object]]:
        for name in ("dlg_tiage", "ru_blog"):
            for method in ("tesey", "bilstm", "pairwise", "graphseg"):
                folder = scratch / f"{method}-{name}"
                unsnarl.train("segments", DATA / "segments" / name, folder, method=method)
                scores = measure(test_set(name), scratch, "--model", folder)
                yield [name, method, *map(scores.get, METRICS)]

    table(["Test set", "Method", *METRICS], rows())


def chonkie(_scratch: Path) -> None:
    """Both are given running text, with their default settings, and loading is not timed."""
    from chonkie import SemanticChunker, SentenceTransformerEmbeddings

    def rows(name: str) -> Iterator[list[object]]:
        documents = test_set(name)
        sizes = list(accumulate(len(document.labels) for document in documents))
        documents = documents[: bisect_right(sizes, SAMPLE) + 1]
        encoder = SentenceTransformerEmbeddings(TEACHER)
        theirs, ours = SemanticChunker(encoder), unsnarl.Segmenter(unit=PUBLIC[name][0])
        splitters = {
            "chonkie": lambda text: [chunk.text for chunk in theirs.chunk(text)],
            "unsnarl": ours.split_text,
        }
        for tool, split in splitters.items():
            start = time.process_time()
            chunks = [split(" ".join(text for text, _ in d.sentences)) for d in documents]
            rate = sizes[len(documents) - 1] / (time.process_time() - start)
            found = list(map(nearest_labels, documents, chunks))
            scores = metrics.score([document.labels for document in documents], found)
            yield [name, tool, *map(scores.get, METRICS), round(rate)]

    names = ("en_wiki_paragraphs", "en_wiki_sections")
    table(
        ["Sample of", "Tool", *METRICS, "Sentences a second"], (r for n in names for r in rows(n))
    )


def nearest_labels(document: Document, chunks: Sequence[str]) -> list[int]:
    """A cut counts for the labelled sentence whose start is nearest."""
    starts = [0, *accumulate(len(text) + 1 for text, _ in document.sentences[:-1])]
    cuts = [0, *accumulate(map(len, chunks[:-1]))]
    opening = {min(starts, key=lambda start: abs(start - cut)) for cut in cuts}
    return [int(start in opening) for start in starts]


if __name__ == "__main__":
    run_parts(quality, chat, speed, published, chonkie, usual=3)
