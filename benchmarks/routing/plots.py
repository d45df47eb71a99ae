"""The published method's tuning curves, and accuracy against the number of channels."""

import json
from pathlib import Path
from random import Random

import numpy as np
from matplotlib.figure import Figure

from benchmarks.harness import table
from benchmarks.routing.replay import default_replay, replay, thinned, wmd_on_a_hundred, workspace
from unsnarl.analyses.routing.published.train import CURVES
from unsnarl.models import open_model

DOCS = Path(__file__).parents[2] / "docs"
#: The number of channels, and how many sets of them are drawn for the default.
DRAWS = {2: 4, 5: 3, 10: 2, 20: 1, 50: 1, 100: 1}


def plots(scratch: Path) -> None:
    tuning()
    by_channels()


def tuning() -> None:
    model = open_model("routing-wmd", "routing")
    curves = json.loads(model.read(CURVES))
    figure = Figure(figsize=(9, 3.2), layout="constrained")
    sizes, thresholds = figure.subplots(1, 2)
    accuracy = curves["accuracy_by_n_words"]
    sizes.plot(list(map(int, accuracy)), 100 * np.array(list(accuracy.values())), marker="o")
    sizes.axvline(model.manifest.config["n_words"], color="grey", linestyle=":")
    sizes.set(xlabel="n_words", ylabel="Accuracy on reddit5 dev, %")
    for name in ("right_but_flagged", "wrong_but_not_flagged"):
        shares = 100 * np.array(curves[name])
        thresholds.plot(curves["thresholds"], shares, label=name.replace("_", " "))
    thresholds.axvline(model.manifest.thresholds["generic"], color="grey", linestyle=":")
    thresholds.set(xlabel="Generic threshold", ylabel="Predictions, %")
    thresholds.legend()
    figure.savefig(DOCS / "routing-wmd.png", dpi=90)


def by_channels() -> None:
    """With its threshold, a method is judged on the messages that it would act on."""
    whole, random = workspace("reddit100"), Random(0)
    names = sorted({message.channel for message in whole.history})
    # A signature does not depend on the other channels, so one table serves every draw.
    scores, truth = wmd_on_a_hundred()
    margin = open_model("routing-wmd", "routing").manifest.config["margin"]

    def wmd(count: int) -> list[float]:
        right, acted = [], []
        for _ in range(300):
            chosen = np.array(random.sample(range(len(names)), count))
            own = scores[np.isin(truth, chosen)][:, chosen]
            runner_up, best = np.log(np.sort(own, axis=1)[:, -2:]).T
            right += list(chosen[own.argmax(axis=1)] == truth[np.isin(truth, chosen)])
            acted += list(best - runner_up > margin)
        return [100 * np.mean(part) for part in (right, np.compress(acted, right), acted)]

    def default(count: int) -> list[float]:
        draws = [set(random.sample(names, count)) for _ in range(DRAWS[count])]
        replays = (replay(thinned(whole, channels=draw)) for draw in draws)
        runs = [r.scores() for r in (replays if count < 100 else [default_replay("reddit100")])]
        for run in runs:
            run["acted"] = 100 * run["sent_back"] / run["precision"]
        return [np.mean([run[name] for run in runs]) for name in ("accuracy", "precision", "acted")]

    results = {method.__name__: np.array(list(map(method, DRAWS))) for method in (default, wmd)}
    figure = Figure(figsize=(6.5, 3.6), layout="constrained")
    axes = figure.subplots()
    for (name, rows), colour in zip(results.items(), ("C0", "C1"), strict=True):
        axes.plot(list(DRAWS), rows[:, 1], f"{colour}o--", label=f"{name}, with its threshold")
        axes.plot(list(DRAWS), rows[:, 0], f"{colour}o-", label=f"{name}, every message")
    axes.set(xscale="log", xlabel="Channels drawn from reddit100", ylabel="Accuracy, %")
    axes.set_xticks(list(DRAWS), list(map(str, DRAWS)))
    axes.legend()
    figure.savefig(DOCS / "routing-channels.png", dpi=90)
    titles = ("accuracy", "accuracy with its threshold", "share acted on")
    table(
        ["Channels", *map(str, DRAWS)],
        (
            [f"{name}: {title}", *column.tolist()]
            for name, rows in results.items()
            for title, column in zip(titles, rows.T, strict=True)
        ),
    )
