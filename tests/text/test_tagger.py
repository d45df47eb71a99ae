from hypothesis import given
from hypothesis import strategies as st

from unsnarl.text.tagger import TAGS, english_tagger


def test_context_decides_between_noun_and_verb():
    tag = english_tagger().tag
    assert tag(["i", "will", "call", "you"])[2].name == "VERB"
    assert tag(["thanks", "for", "the", "call"])[3].name == "NOUN"


def test_a_misspelling_lowers_the_confidence():
    tag = english_tagger().tag
    assert tag(["see", "the", "poeplw"])[2].confidence < tag(["see", "the", "people"])[2].confidence


@given(st.lists(st.text(max_size=8), max_size=8))
def test_every_token_gets_a_tag(tokens):
    tags = english_tagger().tag(tokens)
    assert len(tags) == len(tokens)
    assert all(name in TAGS and 0 < confidence <= 1 for name, confidence in tags)
