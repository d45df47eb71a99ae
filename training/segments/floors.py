"""The least quality that the bundled model may have."""

#: Pk and WD at most, F1 at least.
FLOORS = {
    "en_wiki_paragraphs": {"WD": 37, "F1": 61},
    "en_wiki_sections": {"Pk": 29, "F1": 52},
    "ru_blog": {"WD": 42, "F1": 47},
    "ru_news": {"WD": 45, "F1": 58},
    "dlg_tiage": {"Pk": 35, "F1": 55},
    "dlg_superdialseg": {"Pk": 26, "F1": 75},
    "dlg_dialseg711": {"Pk": 22},
    "dlg_ami": {"Pk": 32},
}


def shortfall(metric: str, score: float, floor: float) -> float:
    """By how much a score misses its floor; negative if it holds."""
    return floor - score if metric == "F1" else score - floor
