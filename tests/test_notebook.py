from html.parser import HTMLParser

import pytest

import unsnarl
from unsnarl.api.analysis import SAMPLE
from unsnarl.errors import InputError

HOSTILE = '<script>alert("x")</script> how do I pay $5 & $6?'


class Page(HTMLParser):
    def __init__(self, shown):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(shown._repr_html_())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)

    def handle_data(self, text):
        self.texts.append(text)


def test_showing_results_uses_none_of_them_up(sample):
    results = unsnarl.analyze(SAMPLE)
    page = Page(results)
    assert page.tags.count("tr") == 11
    assert {"author", "thread", "stance", sample[0].text} <= set(page.texts)
    assert Page(results).texts == page.texts
    assert [result.id for result in results] == [message.id for message in sample]
    assert Page(results).texts == ["No results."]


def test_a_failure_while_showing_is_met_again_by_the_loop():
    def broken():
        yield unsnarl.Message(id="1", text="hi")
        raise InputError("cut short")

    messages = unsnarl.read(broken())
    with pytest.raises(InputError):
        messages._repr_html_()
    assert next(messages).text == "hi"
    with pytest.raises(InputError):
        next(messages)


def test_users_text_stays_text_in_every_display(tmp_path):
    chat = [{"id": "<b>", "channel": "<i>", "author": "<img src=x>", "text": HOSTILE}]
    (result,) = unsnarl.analyze(chat)
    (conversation,) = unsnarl.conversations(chat)
    (question,) = unsnarl.questions(chat)
    with unsnarl.Store(tmp_path / "store.sqlite") as store:
        store.add(chat)
        found = store.search("pay")
    with_text = [
        *(result, result.message, conversation, question, unsnarl.Receipt(notes=[HOSTILE])),
        *(unsnarl.read(chat), unsnarl.route(chat), unsnarl.questions(chat), unsnarl.chunks(chat)),
        *(unsnarl.segment(HOSTILE), unsnarl.segment(HOSTILE)[0]),
        unsnarl.stance([{"parent": "hi", "reply": HOSTILE}]),
    ]
    for shown in [*with_text, found, unsnarl.conversations(chat), unsnarl.arguments(chat)]:
        assert set(Page(shown).tags) <= {"table", "caption", "thead", "tbody", "tr", "th", "td"}
    for shown in with_text:
        assert HOSTILE in "".join(Page(shown).texts)


def test_a_repr_is_one_short_line(sample):
    (result,) = unsnarl.threads([{"id": "1", "author": "ada", "text": "hi\nall"}])
    assert repr(result) == r"<Analyzed id='1' author='ada' text='hi\nall' parent='1' thread='1'>"
    for shown in (*unsnarl.conversations(sample), *unsnarl.questions(sample)):
        assert len(repr(shown)) < 320


def test_a_receipt_prints_as_on_the_command_line(cli):
    receipt = unsnarl.Receipt()
    list(unsnarl.threads(SAMPLE, receipt=receipt))
    assert f"{receipt}\n" == cli("threads", SAMPLE).err
