import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers.models import WordPiece

from unsnarl.errors import ModelError
from unsnarl.models import open_model
from unsnarl.text.encoder import LONGEST_WORD, UNKNOWN, Vocabulary, load_encoder
from unsnarl.text.tokens import tokenize


def encode(*texts, encoder=None):
    return (encoder or load_encoder()).encode([tokenize(text) for text in texts])


@pytest.mark.parametrize(
    ("text", "near", "far"),
    [
        ("my wifi keeps dropping", "wireless connection is unstable", "best pasta recipe"),
        ("собака лает во дворе", "щенок бегает по улице", "ошибка компиляции программы"),
        ("не работает принтер", "the printer is broken", "we went hiking yesterday"),
        ("mi perro está enfermo", "my dog is sick", "the kernel failed to boot"),
    ],
)
def test_related_texts_are_closer(text, near, far):
    vector, close, distant = encode(text, near, far)
    assert vector @ close > vector @ distant + 0.15


@given(st.lists(st.text(st.characters(exclude_categories=())), min_size=1, max_size=5))
def test_any_text_gets_a_unit_or_zero_vector_whatever_its_company(texts):
    vectors = encode(*texts)
    assert all(n == 0 or n == pytest.approx(1) for n in np.linalg.norm(vectors, axis=1))
    assert np.array_equal(vectors[-1], encode(texts[-1])[0])


def test_a_transformers_vectors_come_from_the_cache_the_second_time(
    tiny_transformer, tmp_path, monkeypatch
):
    first = encode("a secret plan", "", "hi", encoder=load_encoder(tiny_transformer))
    assert np.linalg.norm(first, axis=1) == pytest.approx(1)
    monkeypatch.setattr("transformers.AutoModel.from_pretrained", None)
    assert np.array_equal(encode("hi", encoder=load_encoder(tiny_transformer))[0], first[2])
    (cache,) = (tmp_path / "cache").rglob("*.sqlite")
    assert b"secret" not in cache.read_bytes()


def test_a_folder_that_holds_no_usable_transformer_is_refused(tiny_transformer, tmp_path):
    with pytest.raises(ModelError, match=r"tokenizer\.json"):
        load_encoder(str(tmp_path))
    broken = shutil.copytree(tiny_transformer, tmp_path / "broken")
    Path(broken, "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(ModelError, match="Cannot load the encoder"):
        encode("hi", encoder=load_encoder(str(broken)))


def test_words_are_split_as_the_tokenizers_package_splits_them(sample):
    vocabulary = Vocabulary(json.loads(open_model("encoder", "encoder").read("pieces.json")))
    model = WordPiece(vocabulary.numbers, unk_token=UNKNOWN, max_input_chars_per_word=LONGEST_WORD)
    odd = f"переустановила xqzvk9 naïveté ꙮ aꙮb 好 🙂 {'a' * 40} {'я' * 40} {'a' * 41}"
    for text in [odd, *(message.text for message in sample)]:
        tokens = tokenize(text).tokens
        expected = [piece.id for token in tokens for piece in model.tokenize(token)]
        assert vocabulary.split(tokens).tolist() == expected
