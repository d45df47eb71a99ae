"""How well stances match labels."""

from collections.abc import Sequence

from sklearn.metrics import accuracy_score, f1_score

from unsnarl.analyses.probabilities import calibration_error
from unsnarl.analyses.stance.pairs import LABELS, Pair
from unsnarl.types import Stance


def score(pairs: Sequence[Pair], stances: Sequence[Stance]) -> dict[str, float]:
    """Macro-F1 and accuracy take the best score of each pair; the rest take `stance` as decided."""
    wanted = [pair.label for pair in pairs]
    # A set of pros and cons has no neutral pairs, and asks only which side a reply is on.
    choices = LABELS if "neutral" in wanted else LABELS[:2]
    scores = [each.stance_scores or {"neutral": 1.0} for each in stances]
    best = [max(choices, key=lambda label: row.get(label, 0.0)) for row in scores]
    figures = {
        "macro_f1": 100 * f1_score(wanted, best, average="macro", zero_division=0),
        "accuracy": 100 * accuracy_score(wanted, best),
        "coverage": 100 * sum(each.stance in LABELS for each in stances) / len(stances),
    }
    for side in LABELS[:2]:
        called = [want for want, each in zip(wanted, stances, strict=True) if each.stance == side]
        if called:
            figures[f"{side}_precision"] = 100 * called.count(side) / len(called)
        if side in wanted:
            figures[f"{side}_recall"] = 100 * called.count(side) / wanted.count(side)
    if "neutral" in wanted:
        right = [want == given for want, given in zip(wanted, best, strict=True)]
        confidences = [max(row.values()) for row in scores]
        figures["calibration_error"] = calibration_error(confidences, right)
    return figures
