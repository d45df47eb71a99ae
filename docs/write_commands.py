"""Writes commands.md from the command line's own help: python docs/write_commands.py"""

import re
from collections import Counter
from io import StringIO
from pathlib import Path

from rich.console import Console

from unsnarl.cli.app import app
from unsnarl.cli.help import Formatter

PAGE = Path(__file__).with_name("commands.md")
#: A heading's options are listed once, at the end, if this many commands take them.
_SHARED_BY = 3
_OPENING = """\
<!-- Written by docs/write_commands.py. Edit the help in src/unsnarl/cli, and run that. -->
# Commands

This is what `unsnarl COMMAND --help` prints. [Usage](usage.md) has what all commands do alike,
and how to set options in a file or the environment.
"""


class _Help(Formatter):
    """One command's help, kept and not printed."""

    def __init__(self, words):
        self.name, self.rows, self.line = " ".join(words), [], ""
        printer, app.help_formatter = app.help_formatter, self
        text = StringIO()
        try:
            app.help_print(words, console=Console(file=text, width=1000))
        finally:
            app.help_formatter = printer
        self.summary = text.getvalue().strip()

    def usage(self, line):
        self.line = line

    def section(self, heading, rows):
        self.rows += [(heading, *row) for row in rows]


def page():
    commands = [_Help(words) for words in _commands(app)]
    uses = Counter(row for command in commands for row in command.rows)
    shared = [row for row, n in uses.items() if n >= _SHARED_BY and row[1].startswith("-")]
    index = [(f"[`{c.name}`](#{c.name.replace(' ', '-')})", _prose(c.summary)) for c in commands]
    parts = [_OPENING, _table(("Command", "Does"), index)]
    for command in commands:
        parts += [f"## {command.name}\n", f"`{command.line}`\n", f"{_prose(command.summary)}\n"]
        if own := [row for row in command.rows if row not in shared]:
            parts.append(_options(own))
        if rest := [re.split("[ ,]", row[1])[0] for row in command.rows if row in shared]:
            parts.append(
                f"[Shared options](#shared-options): {', '.join(f'`{n}`' for n in rest)}\n"
            )
    parts.append("## Shared options\n")
    for heading in dict.fromkeys(row[0] for row in shared):
        title = "General" if heading == "Options" else heading
        parts += [f"### {title}\n", _options([row for row in shared if row[0] == heading])]
    return "\n".join(parts)


def _commands(family):
    for name in family:
        if not name.startswith("-"):
            yield from [(name, *rest) for rest in _commands(family[name])] or [(name,)]


def _options(rows):
    return _table(("Option", "Means"), [(f"`{names}`", _prose(text)) for _, names, text in rows])


def _table(headings, rows):
    lines = [headings, ("---", "---"), *([cell.replace("|", r"\|") for cell in r] for r in rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def _prose(text):
    return re.sub(r"(?<![\w`])(--[a-z-]+|-(?= is))", r"`\1`", text)


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
