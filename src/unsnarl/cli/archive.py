"""The commands of the store."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from unsnarl.cli.display import printable, say, show_receipt
from unsnarl.cli.options import Output, Per, Privacy, Reading, Sizes, Workers
from unsnarl.errors import OutputError, UsageError

if TYPE_CHECKING:
    from unsnarl.api.archive import Found, Store
    from unsnarl.text.sizes import Limits

Db = Annotated[
    str | None,
    Parameter(
        help="A SQLite file, or postgresql://USER@HOST/DATABASE. By default UNSNARL_DB, or a file "
        "in your data folder."
    ),
]


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Selection:
    channel: list[str] = field(default_factory=list)
    """Only this channel. May be repeated."""
    since: str | None = None
    """Only conversations that went on at or after this date or time."""
    until: str | None = None
    """Only conversations that began before this date or time."""

    def options(self) -> dict[str, Any]:
        return {"channels": self.channel, "since": self.since, "until": self.until}


_READING, _PRIVACY, _SIZES, _EVERYTHING = Reading(), Privacy(), Sizes(), Selection()


def import_(
    inputs: Annotated[
        list[str] | None, Parameter(name="INPUT", help="Exports: files, folders or zips.")
    ] = None,
    /,
    *,
    db: Db = None,
    reanalyze: Annotated[bool, Parameter(help="Analyse all stored messages again.")] = False,
    model: Annotated[
        list[str] | None, Parameter(help="A bundled model's name, or a folder written by train.")
    ] = None,
    reading: Reading = _READING,
    workers: Workers = None,
) -> None:
    """Add an export to the store. Overlaps and repeats are safe."""
    from unsnarl.api.archive import Store
    from unsnarl.types import Receipt

    if not (inputs or reanalyze):
        raise UsageError("Name an export to import, or give --reanalyze.")
    receipt = Receipt()
    with Store(db, create=bool(inputs)) as store, _progress() as progress:
        imported = store.add(
            inputs or (),
            reanalyze=reanalyze,
            model=model,
            workers=workers,
            receipt=receipt,
            progress=progress,
            **(reading.options() if inputs else {}),
        )
    show_receipt(receipt)
    say(
        f"Stored   {imported.new:,} new, {imported.changed:,} changed, {imported.deleted:,} "
        f"deleted, {imported.known:,} already there, in {store.database.name}"
    )
    if imported.barred:
        say(f"Left out {imported.barred:,}: forgotten or deleted earlier")


def search(
    query: Annotated[list[str], Parameter(help="Plain words.", required=True)],
    /,
    *,
    output: Annotated[
        str | None,
        Parameter(
            name=["--output", "-o"],
            help="A file of any output format, or - for one JSON line a conversation.",
        ),
    ] = None,
    limit: Annotated[int, Parameter(help="How many conversations.", show_default=True)] = 10,
    db: Db = None,
    selection: Selection = _EVERYTHING,
) -> None:
    """Find whole conversations in the store."""
    from unsnarl.api.archive import Store
    from unsnarl.output import write, write_records

    with Store(db, create=False) as store:
        found = store.search(" ".join(query), limit=limit, **selection.options())
        if output is None:
            _print(found)
        elif _is_json_lines(output):
            write_records((each.to_dict() for each in found), _apart_from(store, output))
        else:
            results = (result for each in found for result in each.conversation.messages)
            write(results, _apart_from(store, output))
    say(f"Found    {len(found):,} conversation{'s' * (len(found) != 1)}")


def export(
    *,
    output: Output = "-",
    per: Per = "message",
    sizes: Sizes = _SIZES,
    changed_since: Annotated[
        str | None,
        Parameter(
            help="Only the conversations that are new, changed or removed since the export that "
            "printed this cursor. 0 is the beginning."
        ),
    ] = None,
    cursor_file: Annotated[
        Path | None, Parameter(help="A file that keeps that cursor from one run to the next.")
    ] = None,
    corrections: Annotated[
        str | None, Parameter(help="Only one task's corrections, as data for train.")
    ] = None,
    db: Db = None,
    selection: Selection = _EVERYTHING,
    privacy: Privacy = _PRIVACY,
) -> None:
    """Write the store out, in any output format."""
    from unsnarl.api.archive import Store
    from unsnarl.output import check, write, write_records
    from unsnarl.text.sizes import Limits

    is_delta = changed_since is not None or cursor_file is not None
    is_whole = selection == _EVERYTHING and privacy == _PRIVACY
    if is_delta and corrections:
        raise UsageError("--corrections writes them all. Leave out the cursor.")
    if (is_delta or corrections) and not (is_whole and _is_json_lines(output)):
        raise UsageError(
            "Changes and corrections are written for the whole store, as JSON Lines. Name a "
            ".jsonl file, and leave out --channel, --since, --until and --pseudonymize."
        )
    per, limits = "conversation" if is_delta else per, Limits(**asdict(sizes))
    check(output, per, limits)
    as_documents = per == "conversation" and _is_json_lines(output)
    with Store(db, create=False) as store:
        _apart_from(store, output)
        if corrections:
            write_records(store.training_data(corrections), output)
        elif as_documents and is_whole:
            _export_changes(store, output, limits, changed_since, cursor_file)
        elif privacy != _PRIVACY:
            # Names are in the results too, so these are made anew from the masked messages.
            # A retrained model could bring a name back, as a spelling or in a reason.
            from unsnarl.api.reading import read
            from unsnarl.loading import Plan

            stored = (result.message for result in store.messages(**selection.options()))
            masked = Plan().pipeline().run(read(stored, **asdict(privacy)))
            write(masked, output, per=per, limits=limits)
        elif as_documents:
            write_records(store.documents(limits=limits, **selection.options()), output)
        else:
            write(store.messages(**selection.options()), output, per=per, limits=limits)
    if output != "-":
        say(f"Wrote    {output}")


def forget(
    *,
    person: Annotated[list[str] | None, Parameter(help="All that this name or id wrote.")] = None,
    channel: Annotated[list[str] | None, Parameter(help="All of this channel.")] = None,
    before: Annotated[str | None, Parameter(help="All from before this date or time.")] = None,
    dry_run: Annotated[bool, Parameter(help="Only count the messages.")] = False,
    db: Db = None,
) -> None:
    """Remove messages from the store for good. Later imports will not bring them back."""
    from unsnarl.api.archive import Store

    if sum(map(bool, (person, channel, before))) != 1:
        # Together they could be read as "and" or as "or", and this cannot be undone.
        raise UsageError("Say what to forget with one of --person, --channel and --before.")
    with Store(db, create=False) as store, _progress() as progress:
        retrained = store.retrained()
        count = store.forget(
            people=person or (),
            channels=channel or (),
            before=before,
            dry_run=dry_run,
            progress=progress,
        )
    say(f"{'Would forget' if dry_run else 'Forgot  '} {count:,} message{'s' * (count != 1)}")
    if count and retrained:
        say(f"Retrain  {', '.join(retrained)}: retrained models go too, as they may hold the text")


def retrain(
    task: Annotated[str, Parameter(help="normalize, threads, segments, stance or routing.")],
    /,
    *,
    undo: Annotated[bool, Parameter(help="Go back to the model that was in use before.")] = False,
    db: Db = None,
) -> None:
    """Fit a model to the store's corrections, and use it there if it is no worse."""
    from unsnarl.api.archive import Store

    with Store(db, create=False) as store, _progress() as progress:
        if undo:
            if not store.undo_retraining(task):
                raise UsageError(f"The store has no retrained model for {task!r}.")
            return say("Undone")
        trial = store.retrain(task, progress)
    say(f"Learned  from {trial.trained_on:,} corrections, and held {trial.held_out:,} out")
    say(f"Right    {trial.before:,} of those before, {trial.after:,} after")
    verdict = "The new model is in use. To apply it to stored messages: unsnarl import --reanalyze"
    return say(verdict if trial.accepted else "The new model is worse, so nothing has changed")


def _export_changes(
    store: "Store", output: str, limits: "Limits", since: str | None, file: Path | None
) -> None:
    from unsnarl.formats.writers.atomic import atomic_text, check_file
    from unsnarl.output import write_records

    if file:
        check_file(Path(_apart_from(store, str(file))))
        if since is None and file.exists():
            try:
                since = file.read_bytes()[:100].decode("utf-8-sig", "replace").strip()
            except OSError as error:
                raise OutputError(f"Cannot read {file}: {error.strerror}.") from error
    changes = store.changes(since, limits)
    write_records(changes, output)
    say(f"Cursor   {changes.cursor}")
    if file:
        with atomic_text(file) as text:
            text.write(f"{changes.cursor}\n")


def _is_json_lines(output: str) -> bool:
    return output == "-" or Path(output).suffix.lower() in (".jsonl", ".ndjson")


def _apart_from(store: "Store", output: str) -> str:
    if Path(output).resolve() == store.database.file:
        raise UsageError(f"{output} is the store itself. Write to another file.")
    return output


def _print(found: "list[Found]") -> None:
    for each in found:
        conversation = each.conversation
        facts = [
            conversation.channel and f"#{conversation.channel}",
            f"{conversation.start:%Y-%m-%d %H:%M}" if conversation.start else None,
            conversation.messages[0].message.url,
        ]
        text = each.to_dict()["text"].replace("\n", "\n  ")
        print(printable(f"{'  '.join(filter(None, [conversation.title, *facts]))}\n  {text}\n"))


@contextmanager
def _progress() -> Iterator[Callable[[str, int, int], None]]:
    """A bar for each stage in turn, if someone is watching."""
    if not sys.stderr.isatty():
        yield lambda stage, done, total: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Opening", total=None)
        yield lambda stage, done, total: bar.update(
            task, description=stage, completed=done, total=total or None
        )
