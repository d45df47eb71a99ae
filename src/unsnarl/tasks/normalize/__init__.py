"""Labelled data for normalize: the public sets, and a user's own corrections."""

from unsnarl.tasks import Task

TASK = Task(
    workshop="unsnarl.tasks.normalize.workshop",
    options=("lang", "keep", "dictionary", "constrained"),
)
