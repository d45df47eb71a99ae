"""Labelled data for threads: public corpora, a user's labels, and recorded replies."""

from unsnarl.tasks import Task

TASK = Task(
    "unsnarl.tasks.threads.workshop",
    per_channel=True,
    stitch="unsnarl.analyses.threads.decode:LinkStitch",
)
