"""The command that sets up completion."""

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
