"""Reads what an admin has written about the channels."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from unsnarl.analyses.routing.settings import Channel
from unsnarl.errors import InputError

#: A file, or each channel's name with its description, its keywords or all of `Channel`.
Descriptions = str | os.PathLike[str] | Mapping[str, Any]


class _Note(msgspec.Struct):
    value: str = ""


class _SlackChannel(msgspec.Struct):
    name: str
    purpose: _Note | None = None
    topic: _Note | None = None
    is_archived: bool = False
    is_private: bool = False


def read_descriptions(source: Descriptions | None) -> dict[str, Channel]:
    """Each channel's name, with no `#`, and what is said about it.

    >>> read_descriptions({"#db": ["postgres", "sql"]})["db"].keywords
    ('postgres', 'sql')
    """
    if not isinstance(source, str | os.PathLike):
        return _channels(source or {}, "The descriptions")
    import yaml

    try:
        content = Path(source).read_bytes()
        try:
            entries = msgspec.json.decode(content)
        except msgspec.DecodeError, UnicodeError:
            # Every value stays text, or the keyword "no" would become false.
            entries = yaml.load(content, yaml.BaseLoader)
        if isinstance(entries, list):
            entries = _from_slack(msgspec.convert(entries, list[_SlackChannel], strict=False))
    except (OSError, yaml.YAMLError, msgspec.ValidationError, RecursionError) as error:
        raise InputError(f"Cannot read the descriptions {source}: {error}") from error
    if not isinstance(entries, dict):
        raise InputError(
            f"{source} must hold lines such as `db: Postgres and backups`. Write names with no #."
        )
    return _channels(entries, str(source))


def _channels(entries: Mapping[str, Any], source: str) -> dict[str, Channel]:
    channels = {}
    for name, entry in entries.items():
        if isinstance(entry, str | list | tuple | None):
            entry = {"keywords" if isinstance(entry, list | tuple) else "description": entry}
        try:
            channels[name.lstrip("#") or name] = msgspec.convert(entry, Channel, strict=False)
        except msgspec.ValidationError as error:
            known = ", ".join(Channel.__struct_fields__)
            raise InputError(f"{source}, channel {name}: {error}. It takes: {known}.") from error
    return channels


def _from_slack(channels: list[_SlackChannel]) -> dict[str, Channel]:
    """Nobody can post in an archived channel, so nobody is sent there."""
    return {
        channel.name: Channel(
            description=" ".join(note.value for note in (channel.purpose, channel.topic) if note),
            catch_all=channel.is_archived or None,
        )
        for channel in channels
        if not channel.is_private
    }
