"""Chat with known answers, and the scores of predicted links against them."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from statistics import fmean

from unsnarl.analyses.probabilities import calibration_error
from unsnarl.analyses.threads import metrics
from unsnarl.types import Link, Message


@dataclass(frozen=True)
class Log:
    """One stream. Labels are keyed by message id; unlabelled messages are context."""

    messages: list[Message]
    #: The conversation of each labelled message, once for each person who labelled the log.
    labellings: list[dict[str, Hashable]]
    #: Where they are known, the messages that each one answers; itself if it answers none.
    parents: dict[str, set[str]] = field(default_factory=dict)
    #: Logs labelled to another standard get another number. The model learns to follow number 0.
    style: int = 0
    #: The labels are a model's guesses.
    guessed: bool = False

    def known_conversations(self) -> dict[str, Hashable]:
        """The first labelling, extended to the context that labelled messages answer."""
        labels = self.labellings[0]
        answered = {p: labels[child] for child, parents in self.parents.items() for p in parents}
        return answered | labels


def conversations_of(parents: Mapping[str, set[str]]) -> dict[str, Hashable]:
    """The connected components of links, for every message that a link touches."""
    leader: dict[str, str] = {}

    def find(message: str) -> str:
        while (above := leader.setdefault(message, message)) != message:
            leader[message] = leader[above]
            message = above
        return message

    for child, answered in parents.items():
        for parent in answered:
            top = find(parent)
            leader[find(child)] = top
    return {message: find(message) for message in leader}


def log_from_links(messages: list[Message], parents: dict[str, set[str]]) -> Log:
    components = conversations_of(parents)
    return Log(messages, [{child: components[child] for child in parents}], parents)


def score(logs: Sequence[Log], predictions: Sequence[Sequence[Link]]) -> dict[str, float]:
    """Pool the logs into one table, score it against each labelling, and average."""
    links = [
        {message.id: link for message, link in zip(log.messages, predicted, strict=True)}
        for log, predicted in zip(logs, predictions, strict=True)
    ]
    each = [
        _score_conversations(logs, links, labelling)
        for labelling in range(min(len(log.labellings) for log in logs))
    ]
    scores = {metric: fmean(one[metric] for one in each) for metric in each[0]}
    return _score_links(logs, links) | scores


def _score_links(logs: Sequence[Log], links: Sequence[Mapping[str, Link]]) -> dict[str, float]:
    pairs = [
        (parents, predicted[child])
        for log, predicted in zip(logs, links, strict=True)
        for child, parents in log.parents.items()
        if child in predicted
    ]
    if not pairs:
        return {}
    scores = {"link_f1": metrics.link_f1([g for g, _ in pairs], [p.parent for _, p in pairs])}
    inferred = [(g, link) for g, link in pairs if link.parent_source == "inferred"]
    if inferred:
        scores["calibration_error"] = calibration_error(
            [link.parent_score for _, link in inferred], [link.parent in g for g, link in inferred]
        )
    return scores


def _score_conversations(
    logs: Sequence[Log], links: Sequence[Mapping[str, Link]], labelling: int
) -> dict[str, float]:
    gold: list[Hashable] = []
    predicted: list[Hashable] = []
    near = []
    for number, (log, found) in enumerate(zip(logs, links, strict=True)):
        labels = {line: label for line, label in log.labellings[labelling].items() if line in found}
        # Only labelled lines' links count: two that answer one context line belong together.
        components = conversations_of({line: {found[line].parent} for line in labels})
        channels: dict[str | None, list[int]] = {}
        for message in log.messages:
            if message.id in labels:
                before = channels.setdefault(message.channel, [])
                near += [(other, len(gold)) for other in before[-3:]]
                before.append(len(gold))
                gold.append((number, labels[message.id]))
                predicted.append((number, components[message.id]))
    return {
        "inverse_vi": metrics.inverse_vi(gold, predicted),
        "one_to_one": metrics.one_to_one(gold, predicted),
        "exact_f": metrics.exact_f(gold, predicted),
        "loc3": metrics.pair_accuracy(gold, predicted, near),
        "shen_f": metrics.shen_f(gold, predicted),
    }
