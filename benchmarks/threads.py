"""Every figure in docs/threads.md.

    python -m benchmarks.threads [quality] [published] [adaptation]

With no name, all three run. Quality is measured through `unsnarl threads` itself.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import islice
from pathlib import Path

import msgspec
from msgspec.structs import replace

import unsnarl
from benchmarks.harness import command, run_parts, table
from training import DATA
from unsnarl.analyses.threads import elsner, labels, metrics, train_elsner
from unsnarl.analyses.threads.labels import Log
from unsnarl.models import open_model
from unsnarl.tasks.threads.corpora import find_corpora
from unsnarl.text.encoder import load_encoder

REPORTED = ["ubuntu test", "linux test", "ubuntu dev", "other-irc dev", "gitter dev", "linux dev"]
METRICS = ["link_f1", "inverse_vi", "one_to_one", "exact_f", "loc3", "shen_f", "calibration_error"]


@cache
def corpus(title: str) -> list[Log]:
    with find_corpora(DATA / "threads") as found:
        return next(each for each in found if each.title == title).read()


def run_threads(source: Path, *options: str | Path) -> tuple[list[unsnarl.Link], float]:
    """The command's links, and its messages a second of processor time, start-up included."""
    lines, seconds = command("threads", source, "--include-system", *options)
    links = msgspec.json.Decoder(unsnarl.Link).decode_lines(lines)
    return links, len(links) / seconds


def predict(logs: Sequence[Log], scratch: Path, *options: str | Path) -> list[list[unsnarl.Link]]:
    predictions = []
    for log in logs:
        unsnarl.write(log.messages, scratch / "log.jsonl")
        predictions.append(run_threads(scratch / "log.jsonl", *options)[0])
    return predictions


def quality(scratch: Path) -> None:
    def row(name: str, *options: str) -> list[object]:
        scores = labels.score(corpus(name), predict(corpus(name), scratch, *options))
        return [" ".join([name, *options]), *(scores.get(metric, "") for metric in METRICS)]

    runs = [(name, *mode) for name in REPORTED for mode in ([], ["--live"])]
    runs.append(("ubuntu test", "--method", "elsner"))
    table(["Set", *METRICS], (row(*run) for run in runs))


def published(scratch: Path) -> None:
    """The replication trains on Linux dev and measures on Linux pilot."""

    def row(method: str) -> list[object]:
        options: list[str | Path] = []
        cells: list[object] = [method]
        if method != "default":
            archive = DATA / "threads/linux-irc/elsner-charniak.tar.xz"
            unsnarl.train("threads", archive, scratch / method, method=method, split="dev")
            options = ["--model", scratch / method]
        for name in ("linux pilot", "linux test"):
            (log,) = corpus(name)
            (links,) = predict([log], scratch, *options)
            own = classifier_accuracy(log, scratch / method) if options else ""
            cells += [
                own,
                partition_accuracy(log, links),
                labels.score([log], [links])["one_to_one"],
            ]
        count = 1000 if method == "elsner-bert" else 30_000
        return [*cells, run_threads(busy_channel(scratch, count), *options)[1]]

    measures = ["classifier's pairs", "partition's pairs", "overlap"]
    headings = [f"{name}: {measure}" for name in ("Pilot", "Test") for measure in measures]
    table(
        ["Method", *headings, "Messages a second"], map(row, ["elsner", "elsner-bert", "default"])
    )


def classifier_accuracy(log: Log, folder: Path) -> float:
    model = open_model(folder, "threads")
    name = model.manifest.encoder.name
    bert = elsner.as_bert(load_encoder(name)) if model.manifest.method == "elsner-bert" else None
    weights = model.arrays("weights.safetensors")["weights"]
    right = [
        (features @ weights > 0) == (labels[earlier] == labels[later])
        for earlier, later, features in train_elsner.labelled_pairs(log, bert)
        for labels in log.labellings
    ]
    return 100 * float(sum(right) / len(right))


def partition_accuracy(log: Log, links: Sequence[unsnarl.Link]) -> float:
    """Agreement on the same pairs that the classifier sees."""
    spoken = [at for at, message in enumerate(log.messages) if not message.system]
    pairs = [
        (earlier, later)
        for rank, later in enumerate(spoken)
        for earlier in spoken[max(0, rank - elsner.NEAR_MESSAGES) : rank]
        if elsner.seconds_apart(log.messages[earlier], log.messages[later]) <= elsner.NEAR_SECONDS
    ]
    found = [link.thread for link in links]
    golds = [[labelling[message.id] for message in log.messages] for labelling in log.labellings]
    return sum(metrics.pair_accuracy(gold, found, pairs) for gold in golds) / len(golds)


def adaptation(scratch: Path) -> None:
    def rows(name: str) -> Iterable[list[object]]:
        export = scratch / f"{name}.jsonl"
        unsnarl.write(workspace(name, ("train", "dev")), export)
        training = unsnarl.train("threads", export, scratch / name)
        for moment, sets in {"before": training.before, "after": training.after}.items():
            (scores,) = sets.values()
            yield [f"{name}, {moment}", *(scores[metric] for metric in METRICS[1:-1])]

    names = ("clojurians_slack", "rust_zulip")
    table(["Workspace", *METRICS[1:-1]], (row for name in names for row in rows(name)))


def workspace(name: str, splits: Sequence[str]) -> list[unsnarl.Message]:
    """A routing set as its platform would export it: in Slack, only a reply makes a thread."""
    paths = [DATA / f"routing/{name}/{split}.jsonl.gz" for split in splits]
    messages = list(unsnarl.read(paths, columns={"root": "thread"}))
    sizes = Counter(message.root for message in messages)
    return [
        replace(m, root=None) if "slack" in name and sizes[m.root] == 1 else m for m in messages
    ]


def busy_channel(scratch: Path, count: int) -> Path:
    spoken = (m for log in corpus("ubuntu train") for m in log.messages if not m.system)
    messages = (replace(m, id=str(n), channel="ubuntu") for n, m in enumerate(spoken))
    unsnarl.write(islice(messages, count), scratch / "busy.jsonl")
    return scratch / "busy.jsonl"


if __name__ == "__main__":
    run_parts(quality, published, adaptation)
