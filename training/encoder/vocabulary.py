"""A word-piece vocabulary for chat, English and Russian."""

import json
from collections import Counter
from collections.abc import Iterable

from tokenizers import Tokenizer, models, pre_tokenizers, trainers

from training import CACHE
from training.encoder.corpus import WORD_LISTS, word_frequencies
from unsnarl.text.encoder import UNKNOWN
from unsnarl.text.tokens import tokenize

SIZE = 66_000
ALPHABET = 4200


def count_words(texts: Iterable[str]) -> Counter[str]:
    """Count the corpus, then add word lists in proportion to how well each is to be covered."""
    counts = Counter(token for text in texts for token in tokenize(text).tokens)
    for language, size in {"en": 50_000, **WORD_LISTS}.items():
        running_words = {"en": 4_000_000, "ru": 2_000_000}.get(language, size * 20)
        for word, share in word_frequencies(language, size).items():
            for token in tokenize(word).tokens:
                counts[token] += max(1, round(share * running_words))
    return counts


def load_or_learn(counts: Counter[str]) -> list[str]:
    """The trainer breaks ties differently each time, so a resumed run reuses its pieces."""
    path = CACHE / f"pieces-{SIZE}-{counts.total()}.json"
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(learn_pieces(counts)))
    return json.loads(path.read_text())


def learn_pieces(counts: Counter[str]) -> list[str]:
    tokenizer = Tokenizer(models.WordPiece(unk_token=UNKNOWN))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    trainer = trainers.WordPieceTrainer(
        vocab_size=SIZE, limit_alphabet=ALPHABET, special_tokens=[UNKNOWN], show_progress=False
    )
    repeated = (f"{word} " * min(count, 1000) for word, count in counts.items() if len(word) < 30)
    tokenizer.train_from_iterator(repeated, trainer)
    vocabulary = tokenizer.get_vocab()
    return sorted(vocabulary, key=vocabulary.__getitem__)
