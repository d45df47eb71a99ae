"""Fits a model, and switches to it if it is no worse on corrections that it has not seen."""

import tempfile
from pathlib import Path

import msgspec

from unsnarl.models import save_model
from unsnarl.retraining import subject
from unsnarl.retraining.cases import Run, split, teachable
from unsnarl.store import models
from unsnarl.store.analysing import Progress
from unsnarl.store.database import Database


class Trial(msgspec.Struct, frozen=True):
    trained_on: int
    held_out: int
    #: How many of the held-out corrections the model in use gets right, and how many the new one.
    before: int
    after: int
    accepted: bool


def retrain(database: Database, task: str, progress: Progress) -> Trial:
    """Call it under `Database.maintenance`.

    It starts from the bundled model each time, so that a withdrawn correction leaves no trace.
    """
    own, in_use = subject(task), models.folders(database).get(task)
    with (
        tempfile.TemporaryDirectory(dir=database.private_folder("models")) as scratch,
        database.read() as db,
    ):
        known, held_out = split(teachable(db, task))
        progress("Testing the model in use", 0, 3)
        before = own.score(db, held_out, Run(task, in_use))
        progress("Fitting", 1, 3)
        folder, base = Path(scratch), Run(task, None).setup
        manifest, files = own.fit(db, known, base)
        credits = manifest.data | {"corrections": "your own"}
        save_model(folder, msgspec.structs.replace(manifest, data=credits, scores={}), files)
        progress("Testing the new model", 2, 3)
        after = own.score(db, held_out, Run(task, folder))
        trial = Trial(len(known), len(held_out), before, after, accepted=after >= before)
        with database.write() as writer:
            models.add(writer, task, msgspec.to_builtins(trial), folder if trial.accepted else None)
    return trial
