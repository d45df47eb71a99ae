"""Writing a store out: its messages, its conversations, or only what has changed."""

from pathlib import Path
from typing import Any

from unsnarl.api.archive import Store
from unsnarl.api.reading import read
from unsnarl.errors import OutputError, UsageError
from unsnarl.formats.writers.atomic import atomic_text, check_file
from unsnarl.loading import Plan
from unsnarl.output import Per, is_json_lines, write, write_records
from unsnarl.text.sizes import Limits


def export(store: Store, output: str, per: Per, limits: Limits, **selection: Any) -> None:
    if per == "conversation" and is_json_lines(output):
        write_records(store.documents(limits=limits, **selection), output)
    else:
        write(store.messages(**selection), output, per=per, limits=limits)


def export_masked(
    store: Store, output: str, per: Per, limits: Limits, privacy: dict[str, Any], **selection: Any
) -> None:
    """Names are in the results too, so these are made anew from the masked messages.

    The models are the bundled ones: a retrained one could bring a name back, in a spelling.
    """
    stored = (result.message for result in store.messages(**selection))
    write(Plan().run(read(stored, **privacy)), output, per=per, limits=limits)


def export_changes(
    store: Store, output: str, limits: Limits, since: str | None, cursor_file: Path | None
) -> str:
    """Returns the next cursor. `cursor_file` gets it only once the changes are safely written."""
    if cursor_file:
        check_apart(store, cursor_file)
        check_file(cursor_file)
        if since is None and cursor_file.exists():
            try:
                since = cursor_file.read_bytes()[:100].decode("utf-8-sig", "replace").strip()
            except OSError as error:
                raise OutputError(f"Cannot read {cursor_file}: {error.strerror}.") from error
    changes = store.changes(since, limits)
    write_records(changes, output)
    if cursor_file:
        with atomic_text(cursor_file) as text:
            text.write(f"{changes.cursor}\n")
    return str(changes.cursor)


def check_apart(store: Store, output: str | Path) -> None:
    if Path(output).resolve() == store.database.file:
        raise UsageError(f"{output} is the store itself. Write to another file.")
