"""Builds each language's lexicon."""

import gzip
import json
import math
import os
from collections import Counter
from itertools import chain
from pathlib import Path

import numpy as np
import wordfreq
from rapidfuzz.distance import OSA
from tokenizers import Tokenizer

from training import DATA
from training.normalize.corpus import Corpus, Texts
from unsnarl.analyses.normalize.dictionaries import read_dictionary
from unsnarl.analyses.normalize.index import Index, search_keys
from unsnarl.analyses.normalize.lexicon import FACTS, Lexicon
from unsnarl.analyses.normalize.respelling import letters_of
from unsnarl.analyses.normalize.spelling import EDGE, as_neighbour, is_word, lowered, number
from unsnarl.analyses.normalize.tables import PairCounts, pair_keys

TOKENIZER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MIN_ZIPF = 1.6
MIN_TARGET_ZIPF = 2.0
MIN_BIGRAM_COUNT = 2
MAX_FOREIGN_WORDS = 90_000
#: Languages whose words turn up in English chat, and are no slips.
ABROAD = ("es", "pt", "fr", "de", "it", "nl", "id", "fil", "tr")
#: A technical term is used this often in technical chat, and this many times as often as elsewhere.
MIN_TERM_COUNT, MIN_TERM_RATIO = 5, 12


def zipfs(language: str) -> dict[str, float]:
    shares = wordfreq.get_frequency_dict(language)
    return {word: math.log10(share) + 9 for word, share in shares.items() if is_word(word)}


def highest_zipfs(*languages: str) -> dict[str, float]:
    zipf: dict[str, float] = {}
    for language in languages:
        for word, value in zipfs(language).items():
            zipf[word] = max(round(value, 1), zipf.get(word, 0))
    return zipf


def foreign(*languages: str) -> Lexicon:
    """There is no running text but English, so these rest on word frequencies."""
    zipf = highest_zipfs(*languages)
    words = sorted(zipf, key=lambda word: (-zipf[word], word))[:MAX_FOREIGN_WORDS]
    facts = np.zeros((len(words), len(FACTS)), np.uint8)
    facts[:, 0] = [round(10 * zipf[word]) for word in words]
    facts[:, FACTS.index("capitalised")] = _leaning_to_capitals(words)
    return Lexicon(words, len(words), facts, letters=letters_of(words))


def _leaning_to_capitals(words: list[str]) -> np.ndarray:
    """A multilingual tokeniser's own model knows that "Blatt" is likelier than "blatt"."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    tokenizer = Tokenizer.from_pretrained(TOKENIZER)
    logs = [log for _, log in json.loads(tokenizer.to_str())["model"]["vocab"]]

    def likelihood(spellings: list[str]) -> np.ndarray:
        pieces = tokenizer.encode_batch_fast(spellings, add_special_tokens=False)
        return np.array([sum(logs[piece] for piece in each.ids) for each in pieces])

    odds = likelihood([word.capitalize() for word in words]) - likelihood(words)
    return 25 + 4 * (odds / 2).round().clip(-5, 5)


def shorthand() -> dict[str, list[str]]:
    meanings: dict[str, list[str]] = {}
    for line in Path(__file__).with_name("shorthand.txt").read_text("utf-8").splitlines():
        if not line.startswith("#"):
            form, _, variants = line.partition(":")
            for variant in variants.split():
                meanings.setdefault(variant, []).append(form)
    return meanings


class English:
    """Counts over the corpus, from which the lexicon is made with or without technical terms."""

    def __init__(self, corpus: Corpus) -> None:
        self._zipf = zipfs("en")
        self._abroad = {word: value for word, value in highest_zipfs(*ABROAD).items() if value >= 3}
        self._shorthand = shorthand()
        self._mined = read_dictionary(DATA / "normalize/dictionaries/emnlp_dict.txt")
        written = [Counter(chain.from_iterable(texts)) for texts in corpus]
        edited, posts, self._tweets, technical = map(_as_neighbours, written)
        self._counts = edited + posts + self._tweets + technical
        self._counts[EDGE] = sum(map(len, corpus))
        self._capitalised = Counter[str]()
        for token, count in chain.from_iterable(counts.items() for counts in written):
            if not token.islower():
                self._capitalised[lowered(token)] += count
        self._bigrams = _bigrams([*chain(*corpus)])

        listed = gzip.decompress((DATA / "normalize/wnut2015/scowl.american.70.gz").read_bytes())
        entries = [word for word in listed.decode("latin-1").split() if word.lower() in self._zipf]
        self._names = {word.lower() for word in entries if not word.islower()}
        # Edited text vouches for British spellings and for words that are newer than the list.
        self.standard = {word for word in entries if word.islower()} | {
            word
            for word, count in written[0].items()
            if count >= 3 and len(word) > 4 and word.islower() and word.isalpha()
            if count >= 0.2 * self._counts[word] and word not in self._shorthand
        }
        self.standard |= {"i", "i'm", "i'll", "i've", "i'd"}
        self.terms = self._terms(technical)

    def lexicon(self, *, with_terms: bool) -> Lexicon:
        """Without its terms, technical chat looks as a community that was never seen would."""
        hidden = set() if with_terms else self.terms
        standard = self.standard | (self.terms - hidden)
        counts = Counter({word: n for word, n in self._counts.items() if word not in hidden})
        zipf = self._zipf
        mined = {
            variant: forms[0]
            for variant, forms in self._mined.items()
            if (variant in zipf or variant in counts) and variant not in standard
            if forms[0] in standard and zipf.get(forms[0], 0) >= 3
        }
        known = {word for word, value in zipf.items() if value >= MIN_ZIPF} | standard
        known |= {word for word, count in counts.items() if count >= 3 and word.strip()}
        known |= (mined.keys() | self._shorthand.keys()) & zipf.keys()
        known |= {word for word, value in self._abroad.items() if value >= 3.7}

        def commonness(word: str) -> float:
            return round(max(zipf.get(word, 0), math.log10(counts[word] + 0.1) + 1.3), 1)

        targets = {
            word
            for word in standard | self._names
            if commonness(word) >= MIN_TARGET_ZIPF + (word not in standard)
            if len(word) > 1 or word in "ai"
        }
        words = sorted(known, key=lambda w: (w not in targets, -commonness(w) * (w in targets), w))
        words = [word for word in words if word == word.encode(errors="ignore").decode()]
        facts = [
            (
                zipf.get(word, 0),
                math.log1p(counts[word]),
                word in standard,
                word in self._names,
                min(self._capitalised[word] / (counts[word] + 1), 1) if counts[word] else 0,
                math.log1p(self._tweets[word]),
                self._abroad.get(word, 0),
            )
            for word in words
        ]
        pairs = self._bigrams[~np.isin(self._bigrams, [*map(number, hidden)]).any(axis=1)]
        bigrams = PairCounts.of(pair_keys(pairs[:, 0], pairs[:, 1]), least=MIN_BIGRAM_COUNT)
        tenths = (10 * np.array(facts)).round().astype(np.uint8)
        return Lexicon(words, len(targets), tenths, bigrams, mined, self._shorthand)

    def _terms(self, technical: Counter[str]) -> set[str]:
        """Words peculiar to technical chat that are not slips for a far commoner word there."""
        total = technical.total()
        index = Index([word for word, n in technical.most_common() if n >= 50 and is_word(word)])
        terms = set()
        for word, count in technical.items():
            if count < MIN_TERM_COUNT or word in self.standard or word in self._shorthand:
                continue
            elsewhere = 10 ** (self._zipf.get(word, 1) - 9)
            if is_word(word) and count / total >= MIN_TERM_RATIO * elsewhere:
                index.find(search_keys(word), alike := {})
                slips = (
                    other for other in alike if OSA.distance(word, other) <= 1 + len(word) // 7
                )
                likely = max(map(technical.__getitem__, slips), default=0)
                if likely < 8 * count or (len(word) <= 3 and count >= 25):
                    terms.add(word)
        return terms


def _as_neighbours(written: Counter[str]) -> Counter[str]:
    counts = Counter[str]()
    for token, count in written.items():
        counts[as_neighbour(lowered(token))] += count
    return counts


def _bigrams(texts: Texts) -> np.ndarray:
    numbers = {token: number(as_neighbour(lowered(token))) for token in {EDGE, *chain(*texts)}}
    tokens = chain([EDGE], chain.from_iterable(chain(text, [EDGE]) for text in texts))
    stream = np.fromiter(map(numbers.__getitem__, tokens), np.uint32)
    return np.column_stack([stream[:-1], stream[1:]])
