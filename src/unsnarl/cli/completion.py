"""Completion in the shell: its script, and the values that only a running program can list."""

from typing import Annotated, Literal

from cyclopts import Parameter


def completion(
    shell: Annotated[
        Literal["bash", "zsh", "fish", "powershell"], Parameter(help="The shell that you use.")
    ],
    /,
) -> None:
    from unsnarl.cli.app import app

    print(app.generate_completion(shell=shell))


def tasks(_: object) -> list[str]:
    from unsnarl import registry

    return registry.task_names()


def methods(_: object) -> list[str]:
    from unsnarl import registry

    return sorted({name for task in registry.task_names() for name in registry.method_names(task)})


def formats(_: object) -> list[str]:
    from unsnarl import registry
    from unsnarl.formats import BUILT_IN

    return [format.name for format in (*registry.formats(), *BUILT_IN)]


def zones(_: object) -> list[str]:
    from zoneinfo import available_timezones

    return sorted(available_timezones())
