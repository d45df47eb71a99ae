"""Train the bundled segments model: about a quarter of an hour on one core."""

import logging
from pathlib import Path
from random import Random

from msgspec.structs import replace

import unsnarl
from training import CACHE, DATA
from training.segments import corpus
from training.segments.floors import FLOORS, shortfall
from unsnarl.analyses.segments import tune
from unsnarl.analyses.segments.passage import UNITS
from unsnarl.analyses.segments.tagger import Tagger
from unsnarl.analyses.segments.train import train
from unsnarl.analyses.training import Job
from unsnarl.models import BUNDLED, open_model, save_model
from unsnarl.text.encoder import static_encoder

SETTINGS = {"half_precision": True}


def main() -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    folder = CACHE / "segments"
    save_model(folder, *train(Job(corpus.documents(Random(0)), static_encoder(), SETTINGS)))
    bundle(folder)


def merit(source: str, scores: dict[str, float]) -> float:
    """On the development sets, coming within a point of a floor counts heavily against a rule."""
    floors = FLOORS.get(source, {}).items()
    missed = sum(max(shortfall(metric, scores[metric], floor) + 1, 0) for metric, floor in floors)
    return tune.balanced(source, scores) - 5 * missed


def bundle(folder: Path) -> None:
    """Choose the decoding rules again, and add the credits and the development sets' scores."""
    model, shapes = open_model(folder, "segments"), dict.fromkeys(UNITS, tune.POOLED)
    tagger, scores = Tagger.load(model), {}
    rules = tune.thresholds(corpus.development(), tagger, static_encoder(), shapes, merit)
    manifest = replace(model.manifest, thresholds=rules, data=corpus.CREDITS)
    save_model(BUNDLED / "segments", manifest, tagger.files())
    for name in corpus.COPIES:
        scores |= unsnarl.evaluate("segments", DATA / "segments" / name)
    save_model(BUNDLED / "segments", replace(manifest, scores=scores), tagger.files())


if __name__ == "__main__":
    main()
