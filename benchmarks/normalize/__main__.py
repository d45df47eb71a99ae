"""Every figure in docs/normalize.md.

    python -m benchmarks.normalize [english] [clean] [chat] [languages] [speed]

With no name, all five run. All are measured through `unsnarl normalize` itself.
"""

import json
import time
from collections.abc import Iterable, Sequence
from importlib.resources import files
from pathlib import Path
from statistics import fmean

from benchmarks.harness import Done, command, run_parts, table
from benchmarks.normalize import chat as samples
from training import DATA
from training.normalize import treebank
from training.normalize.__main__ import CORPORA, LANGUAGES, by_folds
from unsnarl.analyses.normalize import metrics
from unsnarl.analyses.normalize.posts import Post

LATER_LANGUAGES = ("id", "vi")
LIU = DATA / "normalize/dictionaries/Test_Set_3802_Pairs.txt"


def normalize(lines: Iterable[str], *options: str | Path) -> Done:
    return command("normalize", *options, given="".join(f"{line}\n" for line in lines).encode())


def forms(posts: Iterable[Sequence[str]], *options: str | Path) -> list[list[str]]:
    done = normalize((json.dumps({"input": tokens}) for tokens in posts), "--tokens", "-", *options)
    return [json.loads(line)["output"] for line in done.out.splitlines()]


def edits(records: Iterable[dict[str, object]]) -> list[dict]:
    done = normalize(map(json.dumps, records), "--format", "jsonl", "-o", "-")
    return list(map(json.loads, done.out.splitlines()))


def scores(posts: Sequence[Post], *options: str | Path) -> dict[str, float]:
    return metrics.score(posts, forms((post.tokens for post in posts), *options))


def english(_scratch: Path) -> None:
    wnut, multi = CORPORA["wnut2015 test"].read(), CORPORA["multilexnorm en test"].read()
    runs = {
        "W-NUT 2015, `en-wnut`": (wnut, "--model", "en-wnut"),
        "W-NUT 2015, `jin` constrained": (wnut, "--method", "jin", "--constrained"),
        "W-NUT 2015, `jin` with Han's pairs": (wnut, "--method", "jin"),
        "W-NUT 2015, `jin` with Liu's too": (wnut, "--method", "jin", "--dictionary", LIU),
        "MultiLexNorm, `en`": (multi,),
    }
    rows = ([name, *scores(*arguments).values()] for name, arguments in runs.items())
    table(["Test set and model", "Precision", "Recall", "F1", "ERR"], rows)


def clean(_scratch: Path) -> None:
    """PUD is edited prose, so every edit counts as false. EWT is web text with its typos marked."""

    def row(name: str, title: str) -> list[object]:
        sentences = list(treebank.sentences(name))
        words = [word for sentence in sentences for word in sentence]
        given = [form for each in forms([w.text for w in s] for s in sentences) for form in each]
        cells: list[object] = [title]
        for found in (given, _in_running_text(sentences)):
            pairs = list(zip(words, found, strict=True))
            typos = [f.lower() == w.correct.lower() for w, f in pairs if w.misspelt]
            unmarked = sum(f != w.text for w, f in pairs if w.correct == w.text or "pud" in name)
            cells += [f"{1000 * unmarked / len(words):.2f}"]
            cells += [f"{100 * fmean(typos):.1f}% of {len(typos)}" if "ewt" in name else ""]
        return cells

    measures = ("unmarked edits per 1,000 tokens", "typos mended")
    table(
        ["Text", *(f"{mode}: {each}" for mode in ("`--tokens`", "Text") for each in measures)],
        [row("pud-ud-test", "PUD"), row("ewt-ud-test", "EWT test")],
    )


def _in_running_text(sentences: list[list[treebank.Word]]) -> list[str]:
    texts = ["".join(word.text + " " * word.spaced for word in each) for each in sentences]
    found = []
    for sentence, result in zip(sentences, edits({"text": text} for text in texts), strict=True):
        start = 0
        for word in sentence:
            end = start + len(word.text)
            found.append(
                next((e["text"] for e in result["edits"] if start <= e["start"] < end), word.text)
            )
            start = end + word.spaced
    return found


def chat(_scratch: Path) -> None:
    def row(name: str) -> list[object]:
        results = edits(samples.messages(name, "test"))
        rate = 1000 * sum(len(r["edits"]) for r in results) / samples.token_count(results)
        false, judged = samples.false_edits(name, results)
        return [name, rate, f"{false} of {judged}", f"{rate * false / max(judged, 1):.2f}"]

    headings = ["Edits per 1,000 tokens", "False, in a sample", "False edits per 1,000 tokens"]
    table(["Chat", *headings], map(row, samples.NAMES))


def languages(_scratch: Path) -> None:
    def outputs(posts: Sequence[Post], model: str) -> list[list[str]]:
        return forms((post.tokens for post in posts), "--model", model)

    def row(code: str) -> list:
        if dev := CORPORA.get(f"multilexnorm {code} dev"):
            posts, labelled = dev.read(), CORPORA[f"multilexnorm {code} train"].read()
            both = metrics.most_frequent_replacement(labelled, posts), outputs(posts, code)
            found = [metrics.score(posts, each)["ERR"] for each in both]
        else:
            found = by_folds(code, outputs)
        return [f"`{code}`", LANGUAGES[code][0], "dev" if dev else "5 folds", *found]

    def rows() -> Iterable[list]:
        done = []
        for code in LANGUAGES:
            if code not in LATER_LANGUAGES:
                done.append(row(code))
                yield done[-1]
        yield ["", "Mean", "", *(fmean(each[column] for each in done) for column in (3, 4))]
        yield from map(row, LATER_LANGUAGES)

    table(["Model", "Language", "Measured on", "Most frequent replacement", "ERR"], rows())


def speed(_scratch: Path) -> None:
    """CPU time. Ours includes reading and writing; symspellpy's is its look-ups alone."""
    from symspellpy import SymSpell, Verbosity

    checker = SymSpell(max_dictionary_edit_distance=2)
    checker.load_dictionary(files("symspellpy") / "frequency_dictionary_en_82_765.txt", 0, 1)

    def seconds(lines: list[str]) -> float:
        return normalize(lines, "--format", "text").seconds

    start_up = min(seconds(["c u tmrw, Ada: recieved"]) for _ in range(3))

    def row(name: str, texts: Iterable[str]) -> list[object]:
        lines = [" ".join(text.split()) for text in texts]
        tokens = [token for line in lines for token in samples.TOKEN.findall(line.lower())]
        start = time.process_time()
        for token in filter(str.isalpha, tokens):
            checker.lookup(token, Verbosity.TOP, 2)
        theirs, ours = time.process_time() - start, seconds(lines)
        rates = [len(tokens) / each for each in (theirs, ours)]
        return [name, f"{len(tokens):,}", *rates, theirs / ours]

    texts = {
        name: [m["text"] for split in ("dev", "test") for m in samples.messages(name, split)]
        for name in samples.NAMES
    }
    rates = ["symspellpy, tokens a second", "Ours"]
    table(
        ["Chat", "Tokens", *rates, "Times"],
        [
            *map(row, texts, texts.values()),
            row("All", (t for each in texts.values() for t in each)),
        ],
    )
    print(f"\nStart-up: {start_up:.2f} s.")


if __name__ == "__main__":
    run_parts(english, clean, chat, languages, speed)
