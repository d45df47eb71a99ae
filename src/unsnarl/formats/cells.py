"""Keep a spreadsheet from running a CSV cell as a formula, in a way that can be undone."""

import re

# Cells that already start with apostrophes are guarded too, so `unguard` is an exact inverse.
_FORMULA = re.compile(r"'*(?:\s*[=+\-@]|[\t\r])")


def guard(cell: str) -> str:
    """Put an apostrophe before a cell that a spreadsheet could take for a formula.

    >>> guard("=1+1"), guard("plain")
    ("'=1+1", 'plain')
    """
    return "'" + cell if _FORMULA.match(cell) else cell


def unguard(cell: str) -> str:
    """Undo `guard`.

    >>> unguard("'=1+1"), unguard("'tis")
    ('=1+1', "'tis")
    """
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell
