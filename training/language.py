"""Rebuild the table of common words that tells languages apart.

python -m training.language
"""

import gzip
import math
from collections import Counter

import msgspec
import numpy as np
import safetensors.numpy
import wordfreq

from training import DATA
from training.credits import credited
from unsnarl.models import BUNDLED, Manifest, save_model
from unsnarl.text.language import language_of
from unsnarl.text.tokens import tokenize

LANGUAGES = "en de nl da nb sv fi es pt it fr ro pl cs sh sl hu tr id fil vi ru uk".split()  # noqa: SIM905
#: The MultiLexNorm set that shows how each language is spelled in posts.
POSTS = {code: code for code in ("en", "de", "nl", "da", "es", "it", "sl", "tr", "id", "vi")}
POSTS["sh"] = "hr"
WORDS_EACH = 1500
#: A word that a language lacks still turns up in it, as a name or a loan, about this often.
FLOOR_ZIPF = 2.5
MIN_POST_COUNT = 4


def zipfs(language: str) -> dict[str, float]:
    """Each word's frequency in edited text or in posts, whichever is higher."""
    shares = dict(wordfreq.get_frequency_dict(language, "small"))
    counts = Counter(token for post in posts(language, "train") for token in post)
    total = counts.total()
    for word, count in counts.items():
        if count >= MIN_POST_COUNT:
            shares[word] = max(shares.get(word, 0), count / total)
    return {
        word: math.log10(share) + 9
        for word, share in shares.items()
        # A lone Latin letter is more often a flag, a variable or shorthand than a word.
        if word.replace("'", "").isalpha() and (len(word) > 1 or not word.isascii())
    }


def posts(language: str, split: str) -> list[list[str]]:
    """The tokens of each post, if there are any in this language."""
    path = DATA / f"normalize/multilexnorm/{POSTS.get(language)}/{split}.norm.gz"
    if not path.exists():
        return []
    blocks = gzip.decompress(path.read_bytes()).decode().strip().split("\n\n")
    written = ([line.partition("\t")[0] for line in block.split("\n")] for block in blocks)
    return [tokenize(" ".join(filter(str.isalpha, words))).tokens for words in written]


def score(language: str) -> dict[str, float]:
    found = Counter(map(language_of, posts(language, "dev")))
    shares = {"named": found[language], "cannot tell": found[None]}
    return {name: 100 * count / found.total() for name, count in shares.items()}


def main() -> None:
    tables = [zipfs(language) for language in LANGUAGES]
    common = (sorted(table, key=table.get, reverse=True)[:WORDS_EACH] for table in tables)
    words = sorted(set().union(*common))
    above_floor = (
        np.array([[table.get(word, 0) for table in tables] for word in words]) - FLOOR_ZIPF
    )
    manifest = Manifest(
        task="language",
        method="words",
        description="How common each of the commonest words is in each language.",
        features=LANGUAGES,
        data=credited("wordfreq", "multilexnorm train"),
    )
    tenths = (10 * above_floor.clip(min=0)).round().astype(np.uint8)
    files = {
        "words.json": msgspec.json.encode(words),
        "frequencies.safetensors": safetensors.numpy.save({"zipf_tenths": tenths}),
    }
    save_model(BUNDLED / "language", manifest, files)
    scores = {
        f"multilexnorm {POSTS[code]} dev": score(code) for code in POSTS if posts(code, "dev")
    }
    save_model(BUNDLED / "language", msgspec.structs.replace(manifest, scores=scores), files)


if __name__ == "__main__":
    main()
