"""Rebuild the part-of-speech tagger, from tagged tweets and web text.

python -m training.tagger
"""

import gzip
from collections import Counter
from collections.abc import Iterator

import msgspec
import numpy as np
import safetensors.numpy
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from training import DATA
from training.credits import credited
from unsnarl.models import BUNDLED, Manifest, open_model, save_model
from unsnarl.text.tagger import TAGS, Tagger, cues

Sentence = list[tuple[str, str]]

#: Each of our tags, with the marks of the tweet tag set that it covers. The rest are X.
_TWEET_MARKS = {
    "NOUN": "NS",
    "PROPN": "^ZM",
    "PRON": "OLXY",
    "VERB": "V",
    "ADJ": "A",
    "ADV": "R",
    "DET": "D",
    "ADP": "P",
    "CCONJ": "&",
    "PART": "T",
    "INTJ": "!",
    "NUM": "$",
    "PUNCT": ",",
}
_FROM_TWEETS = {mark: tag for tag, marks in _TWEET_MARKS.items() for mark in marks}
#: Where the web text's conventions differ from the tweets', by Penn tag or else by universal tag.
_FROM_WEB = {
    "PRP$": "DET",
    "RP": "PART",
    "TO": "ADP",
    "RB": "ADV",
    "AUX": "VERB",
    "SCONJ": "ADP",
    "SYM": "X",
}
MIN_CUE_COUNT = 3


def tweets(*names: str) -> Iterator[Sentence]:
    for name in names:
        for block in (DATA / "normalize/twpos" / name).read_text("utf-8").strip().split("\n\n"):
            pairs = (line.split("\t") for line in block.split("\n"))
            yield [(token, _FROM_TWEETS.get(mark, "X")) for token, mark in pairs]


def web_text(split: str) -> Iterator[Sentence]:
    """Contractions are kept whole, as chat tokenisers leave them."""
    path = DATA / f"normalize/ud_english/en_ewt-ud-{split}.conllu.gz"
    for block in gzip.decompress(path.read_bytes()).decode().strip().split("\n\n"):
        sentence, whole, last_part = [], "", 0
        for line in block.split("\n"):
            if line.startswith("#"):
                continue
            number, token, _, universal, penn, *_ = line.split("\t")
            if "-" in number:
                whole, last_part = token, int(number.partition("-")[2])
            elif number.isdigit() and (whole or int(number) > last_part):
                tag = _FROM_WEB.get(penn) or _FROM_WEB.get(universal, universal)
                sentence.append((whole or token, tag))
                whole = ""
        yield sentence


def fit(sentences: list[Sentence]) -> dict[str, bytes]:
    lowered = [[(token.lower(), tag) for token, tag in sentence] for sentence in sentences]
    rows = [row for each in sentences + lowered for row in cues([token for token, _ in each])]
    labels = [TAGS.index(tag) for each in sentences + lowered for _, tag in each]
    counts = Counter(cue for row in rows for cue in row)
    # Every sentence is there twice. A word is kept however rare it is.
    names = sorted(c for c, n in counts.items() if n >= 2 * MIN_CUE_COUNT or c.startswith("w "))
    matrix = CountVectorizer(analyzer=list, vocabulary=names, dtype=np.float32).transform(rows)
    fitted = LogisticRegression(alpha=1 / 0.7, fit_intercept=False, max_iter=200).fit(
        matrix, labels
    )
    weights = np.vstack([fitted.coef_.T, np.zeros(len(TAGS))]).astype(np.float16, order="C")
    return {
        "cues.json": msgspec.json.encode(names),
        "weights.safetensors": safetensors.numpy.save({"weights": weights}),
    }


def accuracy(tagger: Tagger, sentences: Iterator[Sentence]) -> float:
    right = [
        found.name == tag
        for each in sentences
        for found, (_, tag) in zip(tagger.tag([token for token, _ in each]), each, strict=True)
    ]
    return 100 * float(np.mean(right))


def main() -> None:
    files = fit([*tweets("oct27.train", "oct27.dev"), *web_text("dev")])
    manifest = Manifest(
        task="tagger",
        method="window",
        description="Tags English parts of speech by logistic regression over five tokens.",
        features=list(TAGS),
        data=credited("twpos oct27 train and dev", "UD English EWT dev"),
    )
    save_model(BUNDLED / "tagger", manifest, files)
    tagger = Tagger(open_model("tagger", "tagger"))
    scores = {
        "twpos daily547": {"accuracy": accuracy(tagger, tweets("daily547.conll"))},
        "UD English EWT test": {"accuracy": accuracy(tagger, web_text("test"))},
    }
    save_model(BUNDLED / "tagger", msgspec.structs.replace(manifest, scores=scores), files)
    print(scores)


if __name__ == "__main__":
    main()
