"""Labelled data for threads: public corpora, a user's labels, and recorded replies."""

from unsnarl.tasks import Task

TASK = Task(workshop="unsnarl.tasks.threads.workshop")
