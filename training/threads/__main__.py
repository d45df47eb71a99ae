"""Train the bundled threads models.

A first model, fitted on the labelled logs, labels the rest of the training text. The bundled model
learns from that too, much of it in disguise, and ends on people's labels alone.
"""

import dataclasses
import logging
import tarfile
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

import numpy as np
from msgspec.structs import replace

import unsnarl
from training import CACHE, DATA
from training.threads.augment import disguised, trimmed
from unsnarl.analyses.threads.labels import Log, log_from_links
from unsnarl.analyses.threads.scorer import Parameters
from unsnarl.analyses.threads.train import train
from unsnarl.analyses.training import Job
from unsnarl.models import BUNDLED, open_model, save_model
from unsnarl.tasks.threads import workshop
from unsnarl.tasks.threads.corpora import CREDITS, find_corpora
from unsnarl.text.encoder import static_encoder
from unsnarl.types import Message

TEACHER = {"epochs": 5, "final_epochs": 0}
STUDENT = {"epochs": 2, "final_epochs": 3}
#: Chosen on the development sets, where it changes one parent in 300 and next to no score.
SHORTLIST = 8
TEMPERATURES = (1.0, 1.1, 1.2, 1.3)
DEV_SETS = ("ubuntu dev", "other-irc dev", "gitter dev")
#: Unlabelled chat is cut into logs this long. Their first messages lack context, and get no label.
LOG_LENGTH, WARM_UP = 1000, 30


def main() -> None:
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s")
    with find_corpora(DATA / "threads") as found:
        corpora = {corpus.title: corpus.read() for corpus in found if corpus.split != "test"}
    ubuntu, gitter = corpora["ubuntu train"], corpora["gitter train"]
    rng = Random(0)

    def labelled() -> list[Log]:
        return [*map(trimmed, ubuntu), *(disguised(log, rng) for log in [*ubuntu, *gitter * 2])]

    teacher, student = CACHE / "threads-teacher", CACHE / "threads-student"
    fit_once(teacher, labelled(), TEACHER)
    context = [[m for m in log.messages if m.id not in log.parents] for log in ubuntu]
    guessed = [guess(messages, teacher) for messages in context]
    guessed += [disguised(log, rng) for log in guessed]
    guessed += [guess(messages, teacher) for messages in gitter_raw()]
    fit_once(student, [*labelled(), *guessed], STUDENT)
    bundle(student, {name: corpora[name] for name in DEV_SETS})

    unsnarl.train(
        "threads", DATA / "threads/ubuntu-irc", BUNDLED / "threads-elsner", method="elsner"
    )


def fit_once(folder: Path, logs: Sequence[Log], config: dict[str, int]) -> None:
    """A finished stage is kept, so that an interrupted run carries on. Delete it to start anew."""
    if not folder.exists():
        save_model(folder, *train(Job(logs, static_encoder(), config)))


def guess(messages: list[Message], model: Path) -> Log:
    spoken = [message for message in messages if not message.system]
    results = list(unsnarl.threads(spoken, model=model))
    log = log_from_links(spoken, {result.id: {result.parent} for result in results[WARM_UP:]})
    return dataclasses.replace(log, guessed=True)


def gitter_raw() -> Iterator[list[Message]]:
    """The unlabelled logs of three of the training rooms."""
    with tempfile.TemporaryDirectory() as scratch:
        with tarfile.open(DATA / "threads/gitter/raw.tar.xz") as archive:
            archive.extractall(scratch, filter="data")
        for path in sorted(Path(scratch).rglob("*.txt")):
            messages = list(unsnarl.read(path))
            for first in range(0, len(messages) - 2 * WARM_UP, LOG_LENGTH):
                yield messages[first : first + LOG_LENGTH]


def bundle(folder: Path, dev: dict[str, list[Log]]) -> None:
    """Calibrate by scaling the last layer, and record the scores on the development sets."""
    model = open_model(folder, "threads")
    parameters = Parameters.load(model)

    def save(temperature: float, **fields: object) -> None:
        scaled = {name: parameters.second[name] / temperature for name in ("direct", "output")}
        files = dataclasses.replace(parameters, second={**parameters.second, **scaled}).files()
        config = model.manifest.config | {"temperature": temperature}
        manifest = replace(model.manifest, config=config, thresholds={"shortlist": SHORTLIST})
        save_model(BUNDLED / "threads", replace(manifest, **fields), files)

    scores = {}
    for temperature in TEMPERATURES:
        save(temperature)
        scores[temperature] = {n: workshop.score(logs, unsnarl.threads) for n, logs in dev.items()}
        print(temperature, scores[temperature], flush=True)

    def error(temperature: float) -> float:
        return np.mean([s.get("calibration_error", 0) for s in scores[temperature].values()])

    best = min(TEMPERATURES, key=error)
    credits = {
        "ubuntu train": CREDITS["ubuntu"],
        "gitter train (Appium, Gitter, angular, docker)": CREDITS["gitter"],
        "ubuntu train's context lines, and gitter raw": (
            "as above, with model-labelled links; CC BY 4.0 and MIT"
        ),
    }
    save(best, data=credits, scores=scores[best])


if __name__ == "__main__":
    main()
