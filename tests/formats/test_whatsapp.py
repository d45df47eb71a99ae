import zipfile

import pytest

from unsnarl.errors import InputError


@pytest.mark.parametrize(
    "header",
    [
        "3/27/22, 9:41\u202fPM - ",
        "27/03/2022, 21:41 - ",
        "27/3/22 9:41 p.\u00a0m. - ",
        "27.03.22, 9:41 abends - ",
        "27.3.2022 klo 21.41 - ",
        "27/03/2022 à 21:41 - ",
        "27.03.22 г., 21:41 ч. - ",
        "2022-03-27, 9:41 p.m. - ",
        "2022. 03. 27. 21:41 - ",
        "2022. 3. 27. 오후 9:41 - ",
        "2022년 3월 27일 오후 9:41 - ",
        "2022/3/27 晚上9:41 - ",
        "27.03.2022 ÖS 9:41 - ",
        "21:41, 27/03/2022 - ",
        "27/3/65 21:41 - ",
        "२७/३/२२, ९:४१ pm - ",
        "۱۴۰۱/۱/۷،\u200f ۲۱:۴۱ - ",
        "[27.03.22, 9:41:00 nachm.] ",
        "[2022/03/27 午後9:41:00] ",
        "[R4/3/27 21:41:00] ",
        "[3/27/4 Reiwa, 21:41:00] ",
        "[27/3/2565 BE, 21:41:00] ",
        "27/03/2022 21:41:00: ",
        "3/27/22, 9:41:00 PM: ",
    ],
)
def test_headers_of_every_locale(load, save, header):
    result = load(
        save("chat.txt", f"{header}Ada E: at 10:30 - ok: yes\nsecond line\n"), strict=True
    )
    assert result.receipt.sources.popitem()[1] == "whatsapp"
    assert (result.times, result.of("author")) == (["2022-03-27 21:41:00"], ["Ada E"])
    assert result.of("text") == ["at 10:30 - ok: yes\nsecond line"]


def chat(*stamps):
    return "".join(f"{stamp} - Ada: hi\n" for stamp in stamps)


def test_order_of_a_date(load, save):
    path = save("a.txt", chat("03/04/24, 10:00", "03/05/24, 10:00", "03/06/24, 10:00"))
    assert load(path).times[0] == "2024-03-04 10:00:00"
    assert "month/day; --day-first" in load(path).remarks
    assert load(path, day_first=True).times[0] == "2024-04-03 10:00:00"
    year_first = save("b.txt", chat("22-03-27 10:00", "22-03-28 10:00", "22-04-02 10:00"))
    assert load(year_first).times[0] == "2022-03-27 10:00:00"


def test_unknown_words_for_morning_and_afternoon_are_worked_out(load, save):
    result = load(save("a.txt", chat("27/03/22, 9:00 asubuhi", "27/03/22, 3:00 mchana")))
    assert result.times == ["2022-03-27 09:00:00", "2022-03-27 15:00:00"]
    assert "'mchana' beside a time was taken to mean afternoon" in result.remarks


def test_a_calendar_that_cannot_be_converted_is_refused(load, save):
    with pytest.raises(InputError, match="Hijri"):
        load(save("a.txt", "[24/8/1443 AH, 21:41:00] Ada: hi\n"))


def test_what_people_type_stays_as_typed(load, save):
    texts = [
        "<sigh>",
        "see setup.py (the old one)",
        "👩\u200d🔬",
        "fwd:\n[10:00, 26/03/2022] Bo: x",
    ]
    path = save("a.txt", "".join(f'27/03/22, 21:41 - ~\u202fAda "A" E: {text}\n' for text in texts))
    result = load(path)
    assert (result.of("text"), set(result.of("author"))) == (texts, {'Ada "A" E'})
    assert not any(result.of("attachments"))


def test_ios_zip_with_media(load, tmp_path):
    lines = [
        "[27/03/2022, 21:40:00] Trip: \u200eMessages and calls are end-to-end encrypted.",
        "\u200e[27/03/2022, 21:41:00] Ada: look \u200e<attached: 00000012-plan.csv>",
        "[27/03/2022, 21:42:00] Bo: @\u2068Ada\u2069 nice \u200e<This message was edited>",
    ]
    with zipfile.ZipFile(path := tmp_path / "WhatsApp Chat - Trip (2).zip", "w") as archive:
        archive.writestr("_chat.txt", "\r\n".join(lines))
        archive.writestr("00000012-plan.csv", "id,text\n1,not chat\n")
    result = load(path)
    assert (result.of("text"), set(result.of("channel"))) == (["look", "@Ada nice"], {"Trip"})
    assert (result[0].attachments, result.receipt.system) == (("00000012-plan.csv",), 1)
    assert "00000012-plan.csv" in result.remarks


def test_a_later_export_repeats_the_earlier_one(load, save):
    stamps = ["27/03/22, 10:00", "27/03/22, 10:00", "28/03/22, 10:00"]
    old = save("WhatsApp Chat with Bo.txt", chat(*stamps[:2]))
    result = load(old, save("WhatsApp Chat with Bo (1).txt", chat(*stamps)))
    assert (result.of("channel"), result.receipt.repeats) == (["Bo"] * 3, 2)
