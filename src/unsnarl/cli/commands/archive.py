"""The commands of the store."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

from cyclopts import Parameter

from unsnarl.cli.display import counted, note, note_output, printable, progress, show_receipt
from unsnarl.cli.options import (
    EXPORTS,
    READING,
    TASK_NAME,
    DayFirst,
    Db,
    Location,
    Model,
    Options,
    Output,
    Per,
    Privacy,
    Reading,
    Sizes,
    Task,
    Timezone,
    Workers,
    inputs_of,
    keywords,
    option,
    output_of,
)
from unsnarl.errors import InputError, UsageError

if TYPE_CHECKING:
    from unsnarl.api.archive import Found

# What cannot be undone, or changes what a command is for, must be typed each time.
_TYPED = Parameter(allow_config=False)


@Parameter(name="*", group=READING)
@dataclass(frozen=True, kw_only=True)
class Selection(Options):
    channels: Annotated[
        list[str], option("NAME", "Only this channel. May be repeated.", name="--channel")
    ] = field(default_factory=list)
    since: Annotated[
        str | None, option("WHEN", "Only conversations that went on at or after this date or time.")
    ] = None
    until: Annotated[
        str | None, option("WHEN", "Only conversations that began before this date or time.")
    ] = None
    timezone: Timezone = None
    day_first: DayFirst = None

    def keywords(self) -> dict[str, Any]:
        from unsnarl.api.reading import read_options

        read = read_options(cast(Any, super().keywords()))
        return keywords(channels=self.channels or None, since=read.since, until=read.until)


def import_(
    inputs: Annotated[list[Location] | None, inputs_of(EXPORTS)] = None,
    /,
    *,
    db: Db = None,
    reanalyze: Annotated[bool, option(None, "Analyse all stored messages again."), _TYPED] = False,
    reading: Reading = Reading(),
    model: Model = None,
    workers: Workers = None,
) -> None:
    from unsnarl.api.archive import Store
    from unsnarl.types import Receipt

    if not (inputs or reanalyze):
        raise UsageError("Name an export to import, or give --reanalyze.")
    receipt = Receipt()
    options = keywords(model=model, workers=workers) | (reading.keywords() if inputs else {})
    with Store(db, create=bool(inputs)) as store, progress("Opening") as show:
        done = store.add(
            inputs or (), reanalyze=reanalyze, receipt=receipt, progress=show, **options
        )
    show_receipt(receipt)
    note(
        "Stored",
        f"{done.new:,} new, {done.changed:,} changed, {done.deleted:,} deleted, "
        f"{done.known:,} already there, in {store.database.name}",
    )
    if done.barred:
        note("Left out", f"{done.barred:,}: forgotten or deleted earlier")


def search(
    query: Annotated[list[str], option(None, "Plain words.", required=True)],
    /,
    *,
    db: Db = None,
    limit: Annotated[int, option("N", "How many conversations.", show_default=True)] = 10,
    output: Annotated[
        Location | None,
        output_of(
            "Any output of analyze. In JSON Lines, and with -, each line is a conversation. "
            "Without it, a list to read."
        ),
    ] = None,
    selection: Selection = Selection(),
) -> None:
    from unsnarl.api.archive import Store
    from unsnarl.api.exporting import check_apart
    from unsnarl.output import is_json_lines, write, write_records, write_text

    with Store(db, create=False) as store:
        check_apart(store, output or "-")
        found = store.search(" ".join(query), limit=limit, **selection.keywords())
    if output is None:
        write_text(map(_entry, found), "-")
    elif is_json_lines(output):
        write_records((each.to_dict() for each in found), output)
    else:
        write((result for each in found for result in each.conversation.messages), output)
    note("Found", counted(len(found), "conversation"))
    note_output(output)


def export(
    *,
    db: Db = None,
    changed_since: Annotated[
        str | None,
        option(
            "CURSOR",
            "Only the conversations that are new, changed or removed since the export that "
            "printed this cursor. 0 is the beginning.",
        ),
        _TYPED,
    ] = None,
    cursor_file: Annotated[
        Path | None, option("FILE", "Keeps that cursor from one run to the next."), _TYPED
    ] = None,
    corrections: Annotated[
        str | None,
        option("TASK", "Only this task's corrections, as data for train."),
        TASK_NAME,
        _TYPED,
    ] = None,
    output: Output = "-",
    per: Per = "message",
    sizes: Sizes = Sizes(),
    privacy: Privacy = Privacy(),
    selection: Selection = Selection(),
) -> None:
    from unsnarl.api import exporting
    from unsnarl.api.archive import Store
    from unsnarl.output import check, is_json_lines, write_records
    from unsnarl.text.sizes import Limits

    chosen, masks = selection.keywords(), privacy.keywords()
    is_delta = changed_since is not None or cursor_file is not None
    is_whole = not (chosen or masks) and is_json_lines(output)
    if is_delta and corrections:
        raise UsageError("--corrections writes them all. Leave out the cursor.")
    if (is_delta or corrections) and not is_whole:
        raise UsageError(
            "Changes and corrections are written for the whole store, as JSON Lines. Name a "
            ".jsonl file, and leave out --channel, --since, --until and --pseudonymize."
        )
    per, limits = "conversation" if is_delta else per, Limits(**sizes.keywords())
    check(output, per, limits)
    with Store(db, create=False) as store, progress("Writing", output):
        exporting.check_apart(store, output)
        if corrections:
            write_records(store.training_data(corrections), output)
        elif is_whole and per == "conversation":
            cursor = exporting.export_changes(store, output, limits, changed_since, cursor_file)
            note("Cursor", cursor)
        elif masks:
            exporting.export_masked(store, output, per, limits, masks, **chosen)
        else:
            exporting.export(store, output, per, limits, **chosen)
    note_output(output)


def forget(
    *,
    db: Db = None,
    person: Annotated[
        list[str] | None, option("NAME", "All that this name or id wrote. May be repeated."), _TYPED
    ] = None,
    channel: Annotated[
        list[str] | None, option("NAME", "All of this channel. May be repeated."), _TYPED
    ] = None,
    before: Annotated[
        str | None, option("WHEN", "All from before this date or time."), _TYPED
    ] = None,
    dry_run: Annotated[bool, option(None, "Only count the messages."), _TYPED] = False,
    timezone: Timezone = None,
    day_first: DayFirst = None,
) -> None:
    from unsnarl.api.archive import Store

    if sum(map(bool, (person, channel, before))) != 1:
        # Together they could be read as "and" or as "or", and this cannot be undone.
        raise UsageError("Say what to forget with one of --person, --channel and --before.")
    time = Selection(until=before, timezone=timezone, day_first=day_first).keywords().get("until")
    with Store(db, create=False) as store, progress("Opening") as show:
        retrained = store.retrained()
        target = keywords(people=person, channels=channel, before=time)
        count = store.forget(**target, dry_run=dry_run, progress=show)
    heading = "Would forget" if dry_run else "Forgot"
    note(heading, f"{counted(count, 'message')} in {store.database.name}")
    if count and retrained:
        note(
            "Retrain", f"{', '.join(retrained)}: retrained models go too, as they may hold the text"
        )


def retrain(
    task: Task,
    /,
    *,
    db: Db = None,
    undo: Annotated[
        bool, option(None, "Go back to the model that was in use before."), _TYPED
    ] = False,
) -> None:
    from unsnarl.api.archive import Store

    with Store(db, create=False) as store, progress("Opening") as show:
        if undo:
            if not store.undo_retraining(task):
                raise InputError(f"The store has no retrained model for {task!r}.")
            note("Undone", f"{task} uses its earlier model again, in {store.database.name}")
            return
        trial = store.retrain(task, show)
    note("Learned", f"from {trial.trained_on:,} corrections, and held {trial.held_out:,} out")
    note("Right", f"{trial.before:,} of those before, {trial.after:,} after")
    if trial.accepted:
        note("Next", "The new model is in use. For stored messages: unsnarl import --reanalyze")
    else:
        note("Note", "The new model is worse, so nothing has changed")


def _entry(found: Found) -> str:
    conversation = found.conversation
    facts = [
        conversation.title,
        conversation.channel and f"#{conversation.channel}",
        f"{conversation.start:%Y-%m-%d %H:%M}" if conversation.start else None,
        conversation.messages[0].message.url,
    ]
    text = found.to_dict()["text"].replace("\n", "\n  ")
    return printable(f"{'  '.join(filter(None, facts))}\n  {text}\n\n")
