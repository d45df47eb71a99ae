"""The official metrics of W-NUT 2015 and MultiLexNorm."""

from collections import Counter
from collections.abc import Iterable, Sequence

from unsnarl.analyses.normalize.posts import Post


def score(posts: Sequence[Post], outputs: Iterable[Sequence[str]]) -> dict[str, float]:
    """Precision, recall and F1 ignore case and blanks, as in W-NUT. ERR counts both.

    >>> score([Post(["u", "r", "ok"], ["you", "are", "ok"])], [["you", "r", "ok"]])["ERR"]
    50.0
    """
    counts = Counter[str]()
    for post, output in zip(posts, outputs, strict=True):
        for token, form, found in zip(post.tokens, post.forms, output, strict=True):
            if form is None:
                continue
            counts["to fix"] += form != token
            counts["wrong"] += found != form
            token, form, found = token.lower(), form.lower(), found.lower()
            proposed = found != token and bool(found.strip())
            counts["proposed"] += proposed
            counts["needed"] += form != token and bool(form.strip())
            counts["correct"] += proposed and found == form
    fractions = {
        "precision": (counts["correct"], counts["proposed"]),
        "recall": (counts["correct"], counts["needed"]),
        "F1": (2 * counts["correct"], counts["proposed"] + counts["needed"]),
        "ERR": (counts["to fix"] - counts["wrong"], counts["to fix"]),
    }
    return {name: 100 * part / max(whole, 1) for name, (part, whole) in fractions.items()}


def most_frequent_replacement(train: Sequence[Post], posts: Sequence[Post]) -> list[list[str]]:
    """The baseline: each token, case and all, takes its commonest form. Ties go to the first."""
    seen: dict[str, Counter[str]] = {}
    for post in train:
        for token, form in zip(post.tokens, post.forms, strict=True):
            seen.setdefault(token, Counter())[token if form is None else form] += 1
    usual = {token: max(forms, key=forms.__getitem__) for token, forms in seen.items()}
    return [[usual.get(token, token) for token in post.tokens] for post in posts]
