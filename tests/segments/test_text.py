"""Cutting text, through the Python interface."""

import re
from itertools import accumulate, combinations, pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer

import unsnarl
from unsnarl.analyses.segments.tagger import Tagger
from unsnarl.errors import UsageError
from unsnarl.text.cutting import best_cuts

CODE = "```python\nx = 1. Then = 2\n\n# Not a heading\ny = 3\n```"
TABLE = "| Name | Note |\n|---|---|\n| a | One. Two. |\n| b | Three. Four. |"

fragments = st.sampled_from(
    [
        *("One two. ", "Да нет! ", "\n", "\n\n", "\r\n", "\r", "# Title\n", "```\n", "- item\n"),
        *("|a|b|\n|-|-|\n", "    code\n", "ada: hi\n", "x" * 50, " ", "\ud83d", "好。", "===\n"),
    ]
)
texts = st.lists(fragments | st.text(max_size=5), max_size=25).map("".join)


def cut(text, **options):
    return [segment.text for segment in unsnarl.segment(text, **options)]


@pytest.mark.parametrize("unit", ["paragraph", "section", "topic"])
def test_a_wall_is_cut_where_its_subject_changes(wall, subjects, unit):
    starts = {segment.start for segment in unsnarl.segment(wall, unit=unit)}
    assert {wall.index(subject) for subject in subjects} <= starts
    assert len(starts) <= 5


def test_russian_is_cut_between_sentences_and_not_after_abbreviations():
    bees = "Пчёлы живут в ульях. Они собирают нектар, пыльцу и т. п. с цветов. Из нектара пчёлы делают мёд. "  # noqa: E501
    trains = "Железную дорогу открыли в 1871 г. на юге страны. По ней ходили поезда. Поезда тянул паровоз."  # noqa: E501
    found = cut(bees + trains, max_size=110)
    assert found[-1] == trains
    assert all(text[0].isupper() for text in found)


def test_blank_text_has_no_segments_and_one_sentence_has_one():
    assert cut("") == cut(" \n") == []
    assert cut("Only this.") == ["Only this."]


@given(texts, st.integers(1, 120), st.integers(0, 120), st.sampled_from(["paragraph", "section"]))
def test_segments_rejoin_exactly_and_never_pass_the_cap(text, most, least, unit):
    found = unsnarl.segment(text, unit=unit, max_size=most, min_size=min(least, most))
    assert "".join(each.text for each in found) == (text if text.strip() else "")
    for each in found:
        assert each.text == text[each.start : each.end]
        assert 0 < len(each.text) <= most
        assert each.title
        assert 0 <= each.score <= 1


@given(
    st.lists(st.tuples(st.integers(-9, 9), st.integers(1, 5)), min_size=1, max_size=8),
    st.integers(0, 6),
    st.integers(6, 14),
)
def test_the_cuts_are_the_best_that_the_limits_allow(pieces, least, most):
    gains, sizes = zip(*pieces, strict=True)
    edges = [0, *accumulate(sizes)]

    def merit(starts):
        lengths = [edges[b] - edges[a] for a, b in pairwise([*starts, len(sizes)])]
        short = sum(length < least for length in lengths)
        return max(lengths) <= most, -short, sum(gains[at] for at in starts[1:])

    inner = range(1, len(sizes))
    every = ([0, *some] for count in range(len(sizes)) for some in combinations(inner, count))
    assert merit(best_cuts(gains, sizes, least, most)) == max(map(merit, every))


def test_granularity_threshold_and_minimum_size_change_the_count(wall):
    counts = [len(cut(wall, granularity=level)) for level in (1e-9, "medium", 1000)]
    assert counts[0] <= counts[1] < counts[2]
    assert len(cut(wall, threshold=1)) == 1
    assert all(len(text) >= 350 for text in cut(wall, min_size=350))


def test_sizes_in_sentences(wall):
    found = cut(wall, max_size=2, size_unit="sentences")
    assert max(text.count(".") for text in found) == 2


def test_sizes_in_tokens_count_the_special_ones(wall, tiny_transformer):
    tokenizer = Tokenizer.from_file(f"{tiny_transformer}/tokenizer.json")
    found = cut(wall, max_size=30, tokenizer=tiny_transformer)
    assert "".join(found) == wall
    assert 20 < max(len(tokenizer.encode(text)) for text in found) <= 30


@pytest.mark.parametrize("block", [CODE, TABLE], ids=["code", "table"])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_a_block_is_cut_only_if_it_alone_passes_the_cap(subjects, block, end):
    block = block.replace("\n", end)
    text = (2 * end).join([subjects[0], block, subjects[1]])
    for most in (len(block), 100, 400):
        assert any(block in each for each in cut(text, max_size=most, granularity=1000))
    assert max(map(len, cut(text, max_size=len(block) - 1))) < len(block)


def test_headings_open_sections_and_name_them(subjects):
    text = f"# Bees\n\n{subjects[0]}\n\nTrains\n------\n\n{subjects[1]}\n"
    assert [each.title for each in unsnarl.segment(text, unit="section")] == ["Bees", "Trains"]


def test_an_authors_paragraphs_are_kept(wall):
    paragraphs = ["It begins. It goes on.\n\n", f"{wall}\n\n", "- One. Two.\n- Three.\n"]
    assert cut("".join(paragraphs)) == paragraphs


def test_wrapped_lines_are_not_taken_for_sentences(wall):
    wrapped = re.sub(r"(.{60,72}) ", "\\1\n", wall)
    assert all(text.rstrip().endswith(".") for text in cut(wrapped, granularity=1000))


def test_a_transcript_is_cut_between_turns_and_titled_without_names(dialogue):
    text = "".join(f"{row['author']}: {row['text']}\n" for row in dialogue)
    found = unsnarl.segment(text, unit="topic")
    assert [each.text.count("\n") for each in found] == [6, 6, 6]
    assert "restaurant" in found[1].title
    assert not any("Ada" in each.title for each in found)


@pytest.mark.parametrize("word", ["word ", "x"], ids=["words", "one word"])
def test_text_with_no_punctuation_is_still_cut_under_the_cap(word):
    text = word * (300_000 // len(word))
    found = unsnarl.Segmenter(max_size=1000).split_text(text)
    assert "".join(found) == text
    assert max(map(len, found)) <= 1000
    assert all(each.endswith(word) for each in found)


def test_windows_give_the_scores_of_the_whole(wall, monkeypatch):
    text = " ".join([wall] * 50)
    windowed = unsnarl.segment(text)
    monkeypatch.setattr(Tagger, "window", 10_000)
    whole = unsnarl.segment(text)
    assert [each.start for each in windowed] == [each.start for each in whole]
    assert [e.score for e in windowed] == pytest.approx([e.score for e in whole], abs=1e-4)


@pytest.mark.parametrize(
    "options",
    [
        {"min_size": 5, "max_size": 4},
        {"max_size": 0},
        {"threshold": 2},
        {"granularity": "huge"},
        {"threshold": 0.5, "granularity": 2},
        {"unit": "page"},
        {"size_unit": "tokens", "max_size": 5},
    ],
)
def test_senseless_options_are_refused(options):
    with pytest.raises(UsageError):
        unsnarl.segment("Text.", **options)


def test_the_langchain_example_in_the_manual_runs(wall):
    pytest.importorskip("langchain_text_splitters", reason="LangChain is not installed")
    manual = (Path(__file__).parents[2] / "docs/segments.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"```python\n(from langchain.*?)```", manual, re.DOTALL)
    names = {"text": " ".join([wall] * 3)}
    exec(example, names)
    assert len(names["documents"]) > 3
    for document in names["documents"]:
        assert len(document.page_content) <= 1000
        assert names["text"].startswith(document.page_content, document.metadata["start_index"])
