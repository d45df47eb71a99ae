"""Labelled data for segments: files of labelled sentences, and chat with labelled topics."""

from unsnarl.tasks import Task

TASK = Task(
    "unsnarl.tasks.segments.workshop",
    needs=("threads",),
    options=("granularity",),
    per_channel=True,
    stitch="unsnarl.analyses.segments.stitch:TopicStitch",
)
