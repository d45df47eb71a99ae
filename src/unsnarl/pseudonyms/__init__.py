"""Replacing who said it, and who was spoken of, before anything else sees the messages."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from unsnarl.pseudonyms.census import Census
from unsnarl.pseudonyms.key import Key, load_key
from unsnarl.pseudonyms.masks import Masks
from unsnarl.pseudonyms.receipts import mask_receipt
from unsnarl.scratch import spooled
from unsnarl.types import Message, Receipt

__all__ = ["Census", "pseudonymize"]


def pseudonymize(
    messages: Iterable[Message],
    key_file: Path | None = None,
    receipt: Receipt | None = None,
    census: Census | None = None,
) -> Iterator[Message]:
    """Yield the messages with names, ids, addresses and phone numbers replaced in every field.

    Someone may be mentioned long before they speak, so the input is read to its end first, and
    waits on disk. `receipt` is then rewritten in place. Pseudonyms differ from run to run unless
    they are drawn from `key_file`, which is created if it does not exist.

    Messages that a filter left out also name people. Show them to a `Census`, at any time until
    `messages` ends, and pass it here to have those names replaced too.

    >>> question = Message(id="1", author="bo", text="has anyone seen Ada?")
    >>> answer = Message(id="2", author="Ada Quill", text="here")
    >>> question, answer = pseudonymize([question, answer])
    >>> question.text == f"has anyone seen {answer.author}?"
    True
    """
    # Not itself a generator, so that a bad key file is refused before any work is done.
    key, origin = load_key(key_file and Path(key_file))
    return _masked(messages, key, origin, receipt or Receipt(), census or Census())


def _masked(
    messages: Iterable[Message], key: Key, origin: str, receipt: Receipt, census: Census
) -> Iterator[Message]:
    with spooled(census.watch(messages)) as spool:
        masks = Masks(census.roster(receipt.sources), key, census.is_direct)
        mask_receipt(receipt, masks.text)
        receipt.notes.append(f"Pseudonymized with {origin}.")
        yield from map(masks.message, spool)
