"""Options from the configuration file and the environment. A flag beats both.

The file is the user's own, or the one that `UNSNARL_CONFIG` names. None is looked for in the
current folder: one that came with a download could send private chat to another `db`.
"""

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from cyclopts import App, Argument, ArgumentCollection
from cyclopts.config import Dict, Env

from unsnarl.cli.display import note
from unsnarl.errors import InputError, UsageError

Command = tuple[str, ...]

#: The options that mean one thing in every command, and so may be set for all at once.
SHARED = (
    *("format", "encoding", "timezone", "day-first", "columns", "channel", "since", "until"),
    *("include-system", "include-private", "strict", "lang", "keep", "dictionary"),
    *("pseudonymize", "key", "db", "workers", "scheduler", "checkpoints"),
)
# Here these are part of an experiment, or say where a bot speaks.
_NOT_SHARED_WITH: dict[Command, tuple[str, ...]] = {
    ("train",): ("dictionary",),
    ("evaluate",): ("keep", "dictionary"),
    ("bot", "irc"): ("channel",),
}
# As a setting, each applies only to the runs that have the other.
_WAITS_FOR = {"key": "pseudonymize", "checkpoints": "scheduler"}
# These write chat out, so someone who has set `pseudonymize` would expect it to apply.
_NEVER_MASKED = (("search",), ("collect", "reddit"))
_PATHS = ("db", "key", "dictionary", "descriptions", "history", "replay", "trees", "checkpoints")
_NAMES_OR_PATHS = ("model", "encoder", "tokenizer", "config")
_PREFIX, _FILE_VARIABLE = "UNSNARL_", "UNSNARL_CONFIG"


def apply_settings(app: App, command: Command, arguments: ArgumentCollection) -> None:
    """A source of configuration for cyclopts, in which the first value for an option stands."""
    options = _settable(arguments)
    shared = {
        name: argument
        for name, argument in options.items()
        if name in SHARED and name not in _NOT_SHARED_WITH.get(command, ())
    }
    environment = Env(_PREFIX, source="the environment")
    for scope, settable in ((command, options), ((), shared)):
        # An empty variable is taken as unset, which is how a container passes on one that is.
        present = [each for name, each in settable.items() if os.environ.get(variable(name, scope))]
        environment(app, scope, ArgumentCollection(present))  # type: ignore[no-untyped-call]
    _note_misspelt_variables(command, options)

    path = config_file()
    tables = dict(_tables(_read(path), (), path))
    for depth in range(len(command), -1, -1):
        scope, settable = command[:depth], options if depth else shared
        values = {
            name: _located(name, value, path.parent)
            for name, value in tables.get(scope, {}).items()
            if name in settable
        }
        Dict(values, source=str(path), use_commands_as_keys=False)(app, command, arguments)

    live, scheduler = options.get("live"), options.get("scheduler")
    if live and scheduler and _is_on(live) and not _is_typed(scheduler):
        # A live feed is one unbroken stream, so no cluster can take part.
        scheduler.tokens.clear()
    for name, needed in _WAITS_FOR.items():
        if name in options and not _is_typed(options[name]) and not _is_on(options[needed]):
            options[name].tokens.clear()
    _note_settings(options)
    is_masking = os.environ.get(variable("pseudonymize")) or tables[()].get("pseudonymize")
    if is_masking and command in _NEVER_MASKED:
        note("Note", "This command has no --pseudonymize, so it gives real names")


def config_file() -> Path:
    from platformdirs import user_config_path

    named = os.environ.get(_FILE_VARIABLE)
    default = user_config_path("unsnarl", appauthor=False) / "config.toml"
    return Path(named).expanduser() if named else default


def variable(option: str, command: Command = ()) -> str:
    return _PREFIX + "_".join([*command, option]).replace("-", "_").upper()


def _settable(arguments: Iterable[Argument]) -> dict[str, Argument]:
    return {
        each.name.removeprefix("--"): each
        for each in arguments
        if each.name.startswith("--") and each.parameter.allow_config and not each.children
    }


def _read(path: Path) -> dict[str, Any]:
    if not path.exists() and not os.environ.get(_FILE_VARIABLE):
        return {}
    import tomllib

    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"Cannot read the settings in {path}: {error.strerror}.") from None
    except UnicodeError:
        raise InputError(f"Cannot read the settings in {path}. Save it as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{path} is not TOML: {error}. Put text in quotes, and a path with \\ in single ones."
        ) from None


def _tables(
    table: Mapping[str, Any], scope: Command, path: Path
) -> Iterator[tuple[Command, dict[str, Any]]]:
    """Each table's options. All are checked, since a misspelt `pseudonymize` would be a leak."""
    where = f"{path}, under [{'.'.join(scope)}]," if scope else path
    commands, values = _commands_in(scope), {}
    for key, value in table.items():
        if not isinstance(value, dict):
            values[key.replace("_", "-")] = value
        elif key in commands:
            yield from _tables(value, (*scope, key), path)
        else:
            raise UsageError(
                f"{where} has a table {key!r}, which is no command. {_hint(key, commands)}"
            )
    known = _settable(_arguments_of(scope)) if scope and values else SHARED
    for name in values.keys() - known:
        if not scope and name in _settable(_arguments_of(scope)):
            raise UsageError(
                f"{where} sets {name!r} for every command, but it is each command's own. Put it "
                "under the command's name, such as [analyze]."
            )
        if f"--{name}" in {each.name for each in _arguments_of(scope)}:
            raise UsageError(f"{where} sets {name!r}, which is given only on the command line.")
        raise UsageError(f"{where} has {name!r}, which is no setting. {_hint(name, known)}")
    yield scope, values


def _app_of(scope: Command) -> App:
    from unsnarl.cli.app import app

    for name in scope:
        app = app[name]
    return app


def _commands_in(scope: Command) -> list[str]:
    return [name for name in _app_of(scope) if not name.startswith("-")]


def _arguments_of(scope: Command) -> list[Argument]:
    """Those of a command, or of any command in a family such as `bot`."""
    if commands := _commands_in(scope):
        return [each for name in commands for each in _arguments_of((*scope, name))]
    return list(_app_of(scope).assemble_argument_collection())


def _hint(wrong: str, known: Collection[str]) -> str:
    if close := _closest(wrong, known, 0.7):
        return f"Did you mean {close!r}?"
    return f"Choose from: {', '.join(sorted(known))}." if known else "Remove it."


def _closest(wrong: str, known: Iterable[str], likeness: float) -> str | None:
    from difflib import get_close_matches

    return next(iter(get_close_matches(wrong, list(known), 1, likeness)), None)


def _located(name: str, value: Any, folder: Path) -> Any:
    """A path in the file is relative to the file, and so the same wherever a command is run."""
    if isinstance(value, list):
        return [_located(name, each, folder) for each in value]
    if not isinstance(value, str) or "://" in value or name not in (*_PATHS, *_NAMES_OR_PATHS):
        return value
    path = folder.absolute() / Path(value).expanduser()
    return str(path) if name in _PATHS or path.exists() else value


def _is_typed(argument: Argument) -> bool:
    return any(token.source == "cli" for token in argument.tokens)


def _is_on(argument: Argument) -> bool:
    return bool(argument.tokens and argument.convert())


def _note_settings(options: Mapping[str, Argument]) -> None:
    """What changes a run must not be invisible. Names only, since a value may hold a password."""
    sources: dict[str, list[str]] = {}
    for name, argument in options.items():
        # The commands that change a store name it themselves.
        if argument.tokens and not _is_typed(argument) and name != "db":
            sources.setdefault(argument.tokens[0].source, []).append(f"--{name}")
    for source, names in sources.items():
        note("Settings", f"{', '.join(names)} from {source}")


def _note_misspelt_variables(command: Command, options: Collection[str]) -> None:
    """Not an error, since other programs set variables too: UNSNARL_PORT, in Kubernetes."""
    own = {variable(name): variable(name, command) for name in options if name not in SHARED}
    known = {_FILE_VARIABLE, *map(variable, SHARED), *(variable(name, command) for name in options)}
    others = tuple(variable("", (name,)) for name in _commands_in(()) if name != command[0])
    for name in sorted(os.environ.keys() - known):
        is_ours = name.startswith(_PREFIX) and not name.startswith(others)
        if is_ours and (meant := own.get(name) or _closest(name, known, 0.9)):
            note("Note", f"{name} is not used. Did you mean {meant}?")
