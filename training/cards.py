"""Finish the bundled models' manifests, and write their cards. Run it after any other recipe.

python -m training.cards
"""

import re
from pathlib import Path

from msgspec.structs import replace

from unsnarl.models import Manifest, Model, bundled_models, save_model
from unsnarl.tasks.routing.corpora import CREDITS

PAGE = Path(__file__).parents[1] / "docs" / "model-cards.md"

_ENGLISH_SPELLING = [
    "A slip that makes another real word, such as `there` for `their`, is seldom mended.",
    "A rare term that is one letter from a common word may be changed on its first two uses.",
    "Its labels are the tweets of W-NUT 2015, so it knows newer shorthand only from a list.",
]
_OTHER_SPELLING = [
    "It has word frequencies but no dictionary. Its false edits on clean text are not measured.",
    "It learned from one small set of posts, and follows that set's conventions.",
]
_COMPARISON = "It is here for comparison, and was tuned on five subreddits, not on chat."
_REFITTED = "It is refitted only when the history doubles, so it lags behind a change of subject."

WEAKNESSES = {
    "en": _ENGLISH_SPELLING,
    "en-wnut": [*_ENGLISH_SPELLING, "It spells out `lol` and the like, which few readers want."],
    "en-jin": [
        "It is here for comparison, and mends fewer words than `en-wnut`.",
        "It is far slower than the default method.",
    ],
    "encoder": [
        "A sum does not see word order, so `not bad` and `bad` lie close together.",
        "Outside English and Russian it knows only the commonest words. Others fall into letters.",
    ],
    "language": [
        "It needs three common words, so it cannot tell the language of much short chat.",
        "It takes Bosnian, Croatian and Serbian for one language.",
    ],
    "tagger": ["It knows only English, and sees only two tokens on either side."],
    "routing": [
        "It was fitted on Reddit, whose channels overlap far less than a workspace's. In real "
        "chat, under half of the openers get their own channel.",
        "Its accuracy outside English is not measured.",
    ],
    "routing-wmd": [
        _COMPARISON,
        "Its threshold is fixed, so it keeps to no budget of false nudges.",
        "It takes one transport distance a channel, which is slow.",
    ],
    "routing-density": [_COMPARISON, _REFITTED],
    "routing-tfidf": [_COMPARISON, _REFITTED],
    "routing-lda": [_COMPARISON, _REFITTED, "Short messages have too few words to show a topic."],
    "routing-subword": [_COMPARISON, _REFITTED, "One workspace is little text for word vectors."],
    "segments": [
        "It is weak where a break is a matter of taste, as in news, and in meetings, where it is "
        "hardly better than making no cut, or worse.",
        "It has seen no group chat with labelled topics, no Russian dialogue and no real Russian "
        "sections.",
    ],
    "stance": [
        "It names only the plainest sides, and says `unsure` of most forum replies.",
        "It sees little of the parent, so it misses sarcasm, and a contradiction of fact that has "
        "no word of disagreement.",
        "It knows only English. Its chat labels, and those of chat-irc, are model-labelled.",
    ],
    "threads": [
        "It learned from technical support chat, and is weaker in meetings and in slow rooms where "
        "nobody addresses anybody.",
        "It knows only English cue words. In other languages it goes by timing, names and "
        "similarity.",
    ],
    "threads-elsner": [
        "It is here for comparison, and is far less accurate than the default.",
        "It compares only messages about two minutes apart, so a later reply starts a new "
        "conversation. Its scores are poorly calibrated.",
    ],
}
#: Sets that no recipe reads, but on which some of a model's settings were chosen.
ALSO_SEEN = {
    "routing": {
        f"{name} train and dev, for a few starting weights": CREDITS[name]
        for name in ("reddit5", "clojurians_slack", "rust_zulip")
    }
}
_INTRODUCTION = """\
# Model cards

`python -m training.cards` writes this page from the [manifests](models.md#the-model-folder) of the
bundled models. Scores are percentages. A dev set may have guided a model's settings, so go by the
test figures on each task's page.
"""


def finished(model: Model) -> Manifest:
    manifest = model.manifest
    licence = "MIT, for the fitted parameters. Each source keeps its own terms, given above."
    if "wordfreq" in manifest.data and manifest.task != "encoder":
        licence += " Word frequencies that come from wordfreq remain CC BY-SA 4.0."
    spells_another_language = manifest.task == "normalize" and model.name not in WEAKNESSES
    return replace(
        manifest,
        data=manifest.data | ALSO_SEEN.get(model.name, {}),
        licence=licence,
        weaknesses=_OTHER_SPELLING if spells_another_language else WEAKNESSES[model.name],
    )


def page() -> str:
    models = sorted(bundled_models(), key=lambda m: (m.manifest.task, m.name not in WEAKNESSES))
    contents = ", ".join(f"[{model.name}](#{model.name})" for model in models)
    return "\n".join([_INTRODUCTION, f"{contents}\n", *map(_section, models)])


def _section(model: Model) -> str:
    _title, body = model.manifest.card().split("\n", 1)
    kind = f"Task `{model.manifest.task}`, method `{model.manifest.method}`."
    return f"## {model.name}\n\n{kind}\n" + re.sub(r"(?m)^## (.*)", r"**\1**", body)


def main() -> None:
    for model in bundled_models():
        files = {name: model.read(name) for name in model.manifest.files}
        save_model(model.folder, finished(model), files)
    PAGE.write_text(page(), "utf-8", newline="\n")


if __name__ == "__main__":
    main()
