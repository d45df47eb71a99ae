"""Labelled data for stance: public sets of pairs, a user's labels, and weak labels."""

from unsnarl.tasks import Task

TASK = Task(
    "unsnarl.tasks.stance.workshop",
    needs=("threads",),
    options=("lang", "threshold"),
    per_channel=True,
)
