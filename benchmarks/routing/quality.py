"""How good routing is: by default, from a cold start, idea by idea, and by other methods."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from random import Random
from statistics import mean

import msgspec
from msgspec.structs import replace

import unsnarl
from benchmarks.harness import command, table
from benchmarks.routing.replay import (
    SETS,
    Replay,
    default_replay,
    replay,
    wmd_on_a_hundred,
    workspace,
)
from training import DATA
from unsnarl import Analyzed, Link, Message, Route
from unsnarl.analyses.routing import metrics
from unsnarl.analyses.routing.metrics import Workspace
from unsnarl.models import open_model, save_model
from unsnarl.tasks.routing.corpora import fresh_openers

MAIN = ("accuracy", "top3", "catch")
TRANSFORMER = "Xenova/all-MiniLM-L6-v2"
_LATEST = 15_000
IDEAS = {
    "Default": {},
    "No fading of old messages": {"half_life": None},
    "No weight on the last hour": {"activity_weight": 0, "echo_weight": 0},
    "Vectors not adapted": {"adapt_vectors": False},
    "No channel names": {"profiles": False},
    "No spillover": {"spillover": False},
    "A threshold for each channel": {"channel_thresholds": True},
    "No slack for veterans": {"veteran_slack": 0},
    "Generic messages nudged": {"skip_generic": False},
    "Catch-all channels nudged": {"skip_catch_all": False},
}


def cell(scores: dict[str, float], names: Iterable[str] = MAIN) -> str:
    return " / ".join(f"{scores[name]:.1f}" for name in names)


def quality(scratch: Path) -> None:
    """Through `unsnarl route`, on the files as they are."""

    def row(name: str) -> list[object]:
        data, folder = workspace(name), DATA / "routing" / name
        inputs = [folder / f"{split}.jsonl.gz" for split in ["dev"] * data.learn + ["test"]]
        history = folder / "train.jsonl.gz"
        lines = command("route", *inputs, *["--learn"] * data.learn, "--history", history).out
        routes = msgspec.json.Decoder(Route).decode_lines(lines)
        assert len(routes) == len(data.later)
        scores = metrics.score(
            *([part[at] for at in data.measured] for part in (data.later, routes))
        )
        scores["sent_back"] = default_replay(name).scores()["sent_back"]
        return [name, len(data.measured), *scores.values()]

    headings = ["Accuracy", "Top 3", "Catch", "Calibration error", "False nudges", "Sent back"]
    table(["Set", "Messages", *headings], map(row, SETS))


def cold(scratch: Path) -> None:
    def cold_start(name: str, size: int, seed: int) -> dict[str, float]:
        data, random, by_channel = workspace(name), Random(seed), defaultdict(list)
        for message in data.history:
            by_channel[message.channel].append(message)
        few = chain.from_iterable(random.sample(own, size) for own in by_channel.values())
        asked = [data.later[at] for at in data.measured]
        names = dict.fromkeys(by_channel)
        results = unsnarl.route(
            asked, history=sorted(few, key=lambda m: m.time), descriptions=names
        )
        return metrics.score(asked, [result.get(Route) for result in results])

    def row(title: str, size: int, draws: int) -> list[str]:
        runs = [[cold_start(name, size, seed) for seed in range(draws)] for name in SETS]
        return [title, *(cell({m: mean(run[m] for run in own) for m in MAIN}) for own in runs)]

    table(["Start", *SETS], [row("Names only", 0, 1), row("10 messages a channel", 10, 2)])


def ideas(scratch: Path) -> None:
    """On dev. To have more openers, chat counts the later two thirds of train and dev together."""
    sets = [workspace("reddit5", "dev")]
    for name in SETS[2:]:
        history, later, *_ = workspace(name, "dev")
        messages = [*history, *later][-_LATEST:]
        cut = len(messages) // 3
        fresh = [at - cut for at in fresh_openers(messages) if at >= cut]
        sets.append(Workspace(messages[:cut], messages[cut:], fresh, learn=True))
    model = open_model("routing", "routing")
    files = {name: model.read(name) for name in model.manifest.files}

    def row(idea: str) -> list[str]:
        manifest = replace(model.manifest, config=model.manifest.config | IDEAS[idea])
        save_model(scratch / "idea", manifest, files)
        posts, slack, zulip = (replay(data, model=scratch / "idea") for data in sets)
        chat = Replay(*([*first, *second] for first, second in zip(slack, zulip, strict=True)))
        shown = ("accuracy", "catch"), ("false_nudges", "sent_back")
        return [idea, *(cell(s, pair) for s in (posts.scores(), chat.scores()) for pair in shown)]

    measures = ("accuracy / catch", "false nudges / sent back")
    table(["", *(f"{s}: {m}" for s in ("reddit5", "Chat") for m in measures)], map(row, IDEAS))


def published(scratch: Path) -> None:
    def row(title: str, **options: object) -> list[object]:
        history, later, *_ = workspace("reddit5")
        results = unsnarl.route(later, history=history, **options)
        scores = metrics.score(later, [result.get(Route) for result in results])
        return [title, *(scores[name] for name in ("accuracy", "catch", "false_nudges"))]

    def rows() -> Iterable[list[object]]:
        for method in ("wmd", "density", "tfidf", "lda", "subword"):
            yield row(method, method=method)
        scores = metrics.measure(*wmd_on_a_hundred())
        yield ["wmd on reddit100, every 50th post", scores["accuracy"], scores["catch"], ""]
        unsnarl.train("routing", DATA / "routing/reddit5", scratch / "mini", encoder=TRANSFORMER)
        yield row("default, with MiniLM", model=scratch / "mini")

    table(["Method", "Accuracy", "Catch", "False nudges"], rows())


def splits(scratch: Path) -> None:
    """Each channel alone, and random pairs of channels joined into one."""

    def is_split(messages: Iterable[Message]) -> bool:
        route, starts = Route({"one": 1.0}), {}
        results = [
            Analyzed(replace(m, channel="one"), (route, Link(start, start, 1, 1, "recorded")))
            for m in sorted(messages, key=lambda m: m.time)
            for start in [starts.setdefault(m.meta.get("thread", m.id), m.id)]
        ]
        return bool(unsnarl.channel_health(results).channels[0].topics)

    def row(name: str) -> list[object]:
        by_channel, random = defaultdict(list), Random(0)
        for message in (
            workspace(name, "dev").later if "reddit" in name else workspace(name).history
        ):
            by_channel[message.channel].append(message)
        channels = [own for own in by_channel.values() if len(own) >= 100]
        pairs = [chain(*random.sample(channels, 2)) for _ in range(30)]
        return [name, *(f"{sum(map(is_split, g))} of {len(g)}" for g in (pairs, channels))]

    table(["Set", "Joined pairs split", "Single channels split"], map(row, SETS[1:]))
