"""Who made each set that feeds several bundled models, and under which licence."""

from unsnarl.tasks.routing import corpora as routing
from unsnarl.tasks.segments.sets import PUBLIC
from unsnarl.tasks.stance import sets as stance
from unsnarl.tasks.threads import corpora as threads

_TWEETEVAL = "TweetEval sets no limits, and the source tasks' and Twitter's terms apply"
_SEGMENTS = ("dlg_tiage", "dlg_superdialseg", "dlg_sgd", "dlg_ami", "ru_wikinews", "ru_blog")

CREDITS = {
    "ubuntu-irc train": threads.CREDITS["ubuntu"],
    "gitter raw (Appium, Docker, Gitter)": "collected by Shi et al. (ESEC/FSE 2021); MIT",
    "reddit100 train": routing.CREDITS["reddit100"],
    **{f"{name} train": stance.CREDITS[name] for name in ("debagreement", "iac", "goemotions")},
    **{f"{name} train": PUBLIC[name][1] for name in _SEGMENTS},
    "en_wiki_paragraphs and en_wiki_sections train": PUBLIC["en_wiki_paragraphs"][1],
    "TweetEval emoji train": f"Barbieri et al. 2018, 2020; {_TWEETEVAL}",
    "TweetEval emoji train and validation, sentiment validation": (
        f"Barbieri et al. 2018, 2020, and Rosenthal et al. 2017; {_TWEETEVAL}"
    ),
    "multilexnorm train": (
        "collected by van der Goot et al. (2021), CC BY-SA; "
        "and by Buaphet et al. (2026), no licence stated"
    ),
    "wordfreq": "Robyn Speer; CC BY-SA 4.0",
    "SCOWL": "Kevin Atkinson; the copy that came with W-NUT 2015, no licence stated",
    "emnlp_dict": "Han, Cook and Baldwin 2012; CC BY 3.0",
    "shorthand.txt": "written for this project, model-labelled; MIT",
    "twpos oct27 train and dev": "Gimpel et al. 2011, Owoputi et al. 2012; CC BY 3.0",
    "UD English EWT dev": "Silveira, Dozat, Manning, Schneider et al.; CC BY-SA 4.0",
}


def credited(*names: str) -> dict[str, str]:
    return {name: CREDITS[name] for name in names}
