"""Finds tasks, methods and formats by name, through the installed packages' entry points."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import TYPE_CHECKING

from unsnarl.errors import UsageError

if TYPE_CHECKING:
    from unsnarl.analyses.contract import Method
    from unsnarl.formats import Format
    from unsnarl.tasks import Task

DEFAULT_METHOD = "default"


def task_names() -> list[str]:
    return list(_entries("tasks"))


def task(name: str) -> Task:
    found: Task = _choose("task", name, _entries("tasks")).load()
    return found


def method_names(task: str) -> list[str]:
    return list(_methods(task))


def method(task: str, name: str) -> Method:
    found: Method = _choose(f"{task} method", name, _methods(task)).load()
    return found


def formats() -> list[Format]:
    return [entry.load() for entry in _entries("formats").values()]


def _methods(task: str) -> dict[str, EntryPoint]:
    """Methods are registered as `task.name`."""
    entries = _entries("methods").items()
    return {key.partition(".")[2]: entry for key, entry in entries if key.startswith(f"{task}.")}


def _choose(kind: str, name: str, entries: dict[str, EntryPoint]) -> EntryPoint:
    if name not in entries:
        raise UsageError(f"There is no {kind} {name!r}. Choose from: {', '.join(entries)}.")
    return entries[name]


def _entries(kind: str) -> dict[str, EntryPoint]:
    return {entry.name: entry for entry in _installed() if entry.group == f"unsnarl.{kind}"}


@cache
def _installed() -> list[EntryPoint]:
    """Scanning the environment is slow, so it is done once for all groups."""
    found = entry_points()
    groups = (group for group in found.groups if group.startswith("unsnarl."))
    return sorted(entry for group in groups for entry in found.select(group=group))
