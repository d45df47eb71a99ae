"""Labels from a user's own chat: a field they filled in, or the replies the platform recorded."""

from msgspec.structs import replace

from unsnarl.analyses.threads.labels import Log, conversations_of
from unsnarl.errors import InputError
from unsnarl.types import Message, Receipt

HELD_OUT_SHARE = 0.2
_CONTEXT = 500
_USUAL_FIELDS = ("conversation", "thread")


def labelled_log(messages: list[Message], label: str | None, receipt: Receipt | None = None) -> Log:
    # Labels are keyed by id, and a table may number each channel's messages from 1.
    if len({message.id for message in messages}) < len(messages):
        messages = [_with_channel_in_ids(message) for message in messages]
    fields = {key for message in messages for key in message.meta}
    # Beside `parent_score`, `thread` is an earlier run's guess and no label.
    if label is None and "parent_score" not in fields:
        label = next((field for field in _USUAL_FIELDS if field in fields), None)
        if label and receipt:
            receipt.notes.append(f"Labels came from the field {label!r}. --label names another")
    log = _from_field(messages, label) if label else _from_record(messages)
    if not log.labellings[0]:
        cause = f"no value for {label!r}" if label else "no recorded replies or threads"
        raise InputError(
            f"The messages have {cause}. Name the field that holds each message's conversation "
            f"with --label. Their other fields are: {', '.join(sorted(fields)[:30]) or 'none'}."
        )
    return log


def split(log: Log) -> tuple[Log, Log]:
    """The earlier conversations to learn from, and a later slice to measure on."""
    conversations, labels = log.known_conversations(), log.labellings[0]
    labelled = [at for at, message in enumerate(log.messages) if message.id in labels]
    cut = labelled[int(len(labelled) * (1 - HELD_OUT_SHARE))]
    earlier = {conversations.get(message.id) for message in log.messages[:cut]}

    def part(messages: list[Message], later: bool) -> Log:
        kept = {
            m.id: labels[m.id]
            for m in messages
            if m.id in labels and (labels[m.id] not in earlier) == later
        }
        if not kept:
            raise InputError(
                "There are too few labelled conversations to hold the later ones out for "
                "measuring. Give a longer export."
            )
        return Log(messages, [kept], {id_: log.parents[id_] for id_ in kept if id_ in log.parents})

    return part(log.messages[:cut], False), part(log.messages[max(0, cut - _CONTEXT) :], True)


def _from_field(messages: list[Message], field: str) -> Log:
    values = ((message, message.meta.get(field)) for message in messages)
    return Log(messages, [{m.id: (m.channel, str(v)) for m, v in values if v not in (None, "")}])


def _from_record(messages: list[Message]) -> Log:
    """Hide what the platform recorded, and keep it as the answer."""
    channels = {message.id: message.channel for message in messages}
    parents = {
        message.id: {message.reply_to}
        for message in messages
        if message.reply_to in channels and channels[message.reply_to] == message.channel
    }
    links = {child: set(answered) for child, answered in parents.items()}
    for message in messages:
        if (root := message.root) is not None:
            links.setdefault(message.id, set()).add(repr((message.channel, root)))
            if root in channels and channels[root] == message.channel:
                links.setdefault(root, set()).add(repr((message.channel, root)))
    components = conversations_of(links)
    labels = {id_: components[id_] for id_ in links}
    hidden = [replace(message, reply_to=None, root=None) for message in messages]
    return Log(hidden, [labels], parents)


def _with_channel_in_ids(message: Message) -> Message:
    ids = {name: getattr(message, name) for name in ("id", "reply_to", "root")}
    return replace(message, **{name: f"{message.channel}/{v}" for name, v in ids.items() if v})
