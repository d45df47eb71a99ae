"""Labelled data for routing: any chat, since each message is labelled with its channel."""

from unsnarl.tasks import Task

TASK = Task(
    "unsnarl.tasks.routing.workshop", options=("history", "learn", "budget", "descriptions")
)
