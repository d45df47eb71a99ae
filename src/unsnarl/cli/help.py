"""What --help prints. The list of commands needs no parser, whose import takes most of a start."""

import shutil
import textwrap
from collections.abc import Sequence
from typing import TYPE_CHECKING

from unsnarl.cli.commands import COMMANDS, SUMMARY

if TYPE_CHECKING:
    from cyclopts.help import HelpEntry, HelpPanel

_NAMES_WIDTH, _MOST_COLUMNS = 24, 100


def print_overview() -> None:
    print(f"Usage: unsnarl COMMAND\n\n{SUMMARY}\n")
    for heading, commands in COMMANDS.items():
        _print_section(heading, [(name, summary) for name, _, summary in commands], 14)
    print("`unsnarl COMMAND --help` lists its options, and `unsnarl --version` gives the version.")


class Formatter:
    """Lays out a command's help for cyclopts, as the list of commands is laid out."""

    def render_usage(self, console: object, options: object, usage: object) -> None:
        # The only argument that may be left out anywhere is INPUT.
        self.usage(str(usage).strip().replace("[ARGS]", "[INPUT]"))

    def __call__(self, console: object, options: object, panel: HelpPanel) -> None:
        if panel.entries:
            self.section(str(panel.title), list(map(_describe, panel.entries)))

    def usage(self, line: str) -> None:
        print(f"Usage: {line}\n")

    def section(self, heading: str, rows: Sequence[tuple[str, str]]) -> None:
        _print_section(heading, rows, _NAMES_WIDTH)


def _describe(entry: HelpEntry) -> tuple[str, str]:
    """An option's names, and all that there is to say of it."""
    remarks = (
        str(getattr(entry.description, "primary_renderable", entry.description or "")),
        entry.choices and f"One of {', '.join(entry.choices)}.",
        entry.default is not None and f"By default, {entry.default}.",
        entry.required and not entry.positional_label and "Required.",
    )
    return ", ".join(entry.display_labels_with_metavar), " ".join(each for each in remarks if each)


def _print_section(heading: str, rows: Sequence[tuple[str, str]], indent: int) -> None:
    width = min(max(shutil.get_terminal_size().columns, 2 * indent), _MOST_COLUMNS)
    print(f"{heading}:")
    for names, text in rows:
        start = f"  {names}  ".ljust(indent)
        if len(start) > indent:
            print(start.rstrip())
            start = " " * indent
        print(
            textwrap.fill(
                text,
                width,
                initial_indent=start,
                subsequent_indent=" " * indent,
                break_on_hyphens=False,
            )
        )
    print()
