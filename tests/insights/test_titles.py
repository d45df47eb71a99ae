import pytest
from hypothesis import given
from hypothesis import strategies as st

from unsnarl.insights import conversations, title


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("hey guys, does anyone know how to export invoices as CSV? thx", "Export invoices as CSV"),
        ("sorry, the printer won't wake after suspend", "Printer won't wake after suspend"),
        ("hmm, I can't unlock the keyring", "Can't unlock the keyring"),
        (
            "hi! is there a command like iwconfig for phones?",
            "Is there a command like iwconfig for phones?",
        ),
        ("how can I edit a .pub file in ubuntu?", "Edit a .pub file in ubuntu"),
        ("my laptop won`t start without a monitor", "Laptop won't start without a monitor"),
        ("iPhone tethering is flaky", "iPhone tethering is flaky"),
        ("Всем привет! Подскажите, как настроить прокси в nginx?", "Как настроить прокси в nginx"),
        ("Hola, ¿alguien sabe cómo instalar la impresora?", "Instalar la impresora"),
        ("大家好，请问如何在服务器上安装显卡驱动？", "请问如何在服务器上安装显卡驱动"),
        ("नमस्ते, प्रिंटर ड्राइवर खराब", "प्रिंटर ड्राइवर खराब"),
    ],
)
def test_a_title_is_the_subject_without_the_politeness(text, expected):
    assert title([text]) == expected


@pytest.mark.parametrize(
    "noise",
    [
        "https://example.org/kernel/panic?trace=verbose",
        "```\nTraceback segfault corrupted overflow\n```",
        "`sudo modprobe --remove nouveau`",
        "/var/log/kern.log 3f9a1c07be",
        "@grace.hopper ada@example.org :tada:",
        "\n> quoted bootloader firmware rant\n",
    ],
)
def test_links_code_and_addresses_stay_out(noise):
    assert title([f"{noise} bluetooth pairing fails {noise}"]) == "Bluetooth pairing fails"


def test_the_names_of_its_people_stay_out():
    texts = ["Grace, Linus mentioned the firewall rules", "ask Hopper about Linus's firewall"]
    named = title(texts, people=["Grace Hopper", "linus"])
    assert "firewall" in named.lower()
    assert not {"grace", "hopper", "linus", "linus's"} & set(named.lower().split())


def test_what_the_replies_pick_up_outweighs_the_rest():
    opening = "greenhouse thermostat relay rattles, sprinkler leaks"
    assert "sprinkler" not in title([opening])
    assert "sprinkler" in title([opening, "which sprinkler?", "the sprinklers leak?"])


def test_a_greeting_gives_way_to_what_follows():
    assert title(["hello everyone!", "my webcam flickers"]) == "Webcam flickers"


@pytest.mark.parametrize(
    ("text", "expected"),
    [("thanks!", "Thanks!"), ("https://example.org", "(link)"), ("", "(no text)"), ("👍", "👍")],
)
def test_a_conversation_with_no_subject_still_has_a_title(text, expected):
    assert title([text]) == expected


def test_the_id_of_an_absent_first_message_is_not_a_title(chat):
    chat.say("ada", "the webhook signature expired", root="C024BE91L:1709622000.000200")
    assert next(conversations(chat)).title == "Webhook signature expired"


@given(st.lists(st.text(), max_size=5))
def test_any_texts_give_one_short_line(texts):
    named = title(texts)
    assert 0 < len(named) <= 66
    assert "\n" not in named
