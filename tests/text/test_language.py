import gzip

import pytest

from unsnarl.text.language import could_be, language_of
from unsnarl.text.tokens import tokenize


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("does anyone know why my wifi drops?", "en"),
        ("alguien sabe por qué se cae mi conexión?", "es"),
        ("je ne sais pas pourquoi ça ne marche plus", "fr"),
        ("кто-нибудь знает, почему это не работает?", "ru"),
        ("これは動きません", "ja"),
        ("这个不能用", "zh"),
        ("ok", None),
        ("", None),
        ("¯\\_(ツ)_/¯", None),
    ],
)
def test_names_the_language_or_says_nothing(text, language):
    assert language_of(tokenize(text).tokens) == language


# Some posts in the English set are not English, and many German ones are a word or two long.
@pytest.mark.parametrize(("folder", "least", "most"), [("en", 0.95, 1), ("de", 0, 0.3)])
def test_noisy_posts_are_told_from_english(data, folder, least, most):
    with gzip.open(data / f"normalize/multilexnorm/{folder}/dev.norm.gz", "rt") as file:
        posts = file.read().strip().split("\n\n")
    texts = [" ".join(line.partition("\t")[0] for line in post.split("\n")) for post in posts]
    share = sum(could_be(tokenize(text).tokens, "en") for text in texts) / len(texts)
    assert least <= share <= most
