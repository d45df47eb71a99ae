import json
from datetime import UTC, datetime

import pandas as pd
import pytest

from unsnarl.errors import InputError
from unsnarl.formats import ReadOptions, read_records

CLEAN = (
    "id,time,author,text,reply_to\n"
    '1,2024-03-14 07:00,Zoë,"ça marche, très bien",\n'
    '2,2024-03-14 19:30,José,"she said ""déjà vu""\nand left",1\n'
)
SEMICOLONS = (
    "ID;Timestamp;User Name;Message;In-Reply-To\n"
    "1;14.03.2024 07:00;Zoë;ça marche, très bien;\n"
    '2;14.03.2024 19:30;José;"she said ""déjà vu""\nand left";1.0\n'
)
SAVED = {
    "bom-crlf": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "cp1252": CLEAN.encode("cp1252"),
    "utf-16-tabs": SEMICOLONS.replace(";", "\t").encode("utf-16"),
    "semicolons": "sep=;\n" + SEMICOLONS,
    "title-and-gaps": "Messages\nfrom March, by text\n\n" + CLEAN.replace("\n2,", "\n,,,,\n\n2,"),
    "header-again": CLEAN.replace("\n2,", "\nid,time,author,text,reply_to\n2,"),
    "short-row": CLEAN.replace('bien",', 'bien"'),
    "no-last-newline": CLEAN.rstrip(),
    "date-apart": CLEAN.replace("time", "date,time").replace("-14 ", "-14,"),
    "day-numbers": CLEAN.replace("2024-03-14 07:00", "45365.291667").replace(
        "2024-03-14 19:30", "45365.8125"
    ),
}


@pytest.mark.parametrize("name", SAVED)
def test_a_table_as_people_save_it(load, save, name):
    clean = load(save("clean.csv", CLEAN))
    assert clean.of("text") == ["ça marche, très bien", 'she said "déjà vu"\nand left']
    assert load(save(name, SAVED[name]), strict=True) == clean


@pytest.mark.parametrize(
    "time",
    [
        "2024-03-14T19:30:00Z",
        "2024-03-14T21:30:00.0000000+02:00",
        "2024/3/14 19:30",
        "2024年3月14日 19:30",
        "3/14/24 7:30 p.m.",
        "14/03/2024, 19:30:00",
        "14-Mar-24 07:30 PM",
        "March 14th, 2024 at 7:30pm",
        "Thu, 14 Mar 2024 14:30:00 -0500",
        "Thu Mar 14 2024 21:30:00 GMT+0200 (Eastern European Standard Time)",
        "2024-03-14 12:30:00 PDT",
        "20240314193000",
        "1710444600.000000",
        1710444600,
        1710444600000,
        1710444600000000000,
    ],
)
def test_spellings_of_a_time(time):
    (message,) = read_records([{"text": "", "time": time}], ReadOptions(strict=True))
    assert message.time == datetime(2024, 3, 14, 19, 30, tzinfo=UTC)
    assert message.time.tzinfo is UTC


@pytest.mark.parametrize("time", ["March 14", "2024-03-14 10:00 IST", "31/31/2024", True, [1]])
def test_a_time_is_never_made_up(time):
    with pytest.raises(InputError, match=r"unreadable time|--day-first"):
        list(read_records([{"text": "", "time": time}], ReadOptions(strict=True)))


def test_day_and_month_are_settled_by_the_whole_file(load, save):
    table = "date,text\n03/04/2024,a\n04/04/2024,b\n"
    assert load(save("a.csv", table + "04/13/2024,c\n")).times[0] == "2024-03-04 00:00:00"
    by_order = load(save("b.csv", table + "01/05/2024,c\n"))
    assert by_order.times[0] == "2024-04-03 00:00:00"
    assert "day/month" in by_order.remarks
    with pytest.raises(InputError, match=r"03/04/2024 could be .* --day-first"):
        load(save("c.csv", table))
    assert load(save("c.csv", table), day_first=False).times[0] == "2024-03-04 00:00:00"


def test_zone_is_a_stated_guess_until_it_is_given(load, save):
    path = save("a.csv", CLEAN)
    assert "--timezone" in load(path).remarks
    berlin = load(path, timezone="Europe/Berlin")
    assert (berlin.times[0], berlin.remarks) == ("2024-03-14 06:00:00", "")


def test_encoding_is_a_stated_guess_until_it_is_given(load, save):
    path = save("a.csv", "text\nпривет, как у тебя дела сегодня\n".encode("cp1251"))
    assert "--encoding" in load(path).remarks
    assert load(path, encoding="cp1251").of("text") == ["привет, как у тебя дела сегодня"]
    with pytest.raises(InputError, match="not valid utf-8"):
        load(path, encoding="utf-8")


def test_talk_of_charsets_does_not_change_the_encoding(load, save):
    text = "é <meta charset=latin1> ÃÃ¤¤\x7f\x7f"
    assert load(save("a.csv", f"text\n{text}\n")).of("text") == [text]


def test_columns_option(load, save):
    path = save("a.csv", "who,said,mood\nada,hi,glad\n")
    (message,) = load(path, columns={"text": "Said", "author": "who"})
    assert (message.author, message.text, message.meta) == ("ada", "hi", {"mood": "glad"})
    with pytest.raises(InputError, match=r"no column 'wer'.*who, said, mood"):
        load(path, columns={"text": "said", "author": "wer"})
    with pytest.raises(InputError, match=r"--columns text=NAME.*id, user, said"):
        load(save("b.csv", "id,user,said\n1,ada,hi\n"))
    nested = save("c.jsonl", [{"payload": {"words": "hi"}, "user": {"id": 7, "name": "ada"}}])
    (message,) = load(nested, columns={"text": "payload.words"})
    assert (message.text, message.author, message.author_id) == ("hi", "ada", "7")


def test_misfit_rows_are_reported_by_line(load, save):
    result = load(
        save("a.csv", 'id,user,text\n1,a,"x\ny"\n2,b,one,two\n3,c,"a"b\n4,d,ok\nTotal,,\n')
    )
    assert result.of("id") == ["1", "4"]
    assert [at.split(", ", 1)[1][:6] for at in result.receipt.skipped_at] == [
        "line 4",
        "line 5",
        "line 7",
    ]


def test_tabs_need_no_quoting_and_foreign_apostrophes_stay(load, save):
    result = load(save("a.tsv", 'id\ttext\n1\t"so" he said\n2\t\'=1\n'))
    assert result.of("text") == ['"so" he said', "'=1"]


def test_json_lines_keep_everything(load, save):
    inferred = {"parent": "0", "thread": "0", "parent_score": 0.5}
    first = {"id": " 007", "text": " a\u2028b\r\n", "channel": "#help", "meta": {"k": [1]}}
    path = save(
        "a.jsonl", [first | inferred | {"bot": "maybe"}, {"text": "x"}, {"text": "x"}, {"id": 4}]
    )
    result = load(path)
    assert (result[0].id, result[0].text, result[0].channel) == (" 007", " a\u2028b\r\n", "help")
    assert result[0].meta == {"k": [1], "bot": "maybe"} | inferred
    assert (result[0].reply_to, result[0].root) == (None, None)
    assert (len(set(result.of("id"))), result[3].id, result[3].text) == (4, "4", "")
    assert load(path) == result
    assert load(path, columns={"reply_to": "parent"})[0].reply_to == "0"


@pytest.mark.parametrize("layout", ["%s\n", "[%s]", '{"data": [\n%s\n]}'])
def test_what_python_writes_but_json_forbids(load, save, layout):
    record = json.dumps({"text": "NaN: \ud83d \\ud83d 🎉", "author": float("nan")})
    (message,) = load(save("a", layout % record), strict=True)
    assert (message.text, message.author) == ("NaN: \ufffd \\ud83d 🎉", None)


def test_data_frames_and_parquet(load, tmp_path):
    frame = pd.DataFrame(
        {
            "ID": [2, 1],
            "Body": ["b", None],
            "created_at": pd.to_datetime(["2024-03-05 11:00+01:00", None]),
            "reply_to": [1, None],
            "stars": pd.array([None, 3], dtype="Int64"),
        }
    )
    first, second = read_records(frame.to_dict("records"))
    assert (first.id, first.reply_to, first.time) == (
        "2",
        "1",
        datetime(2024, 3, 5, 10, tzinfo=UTC),
    )
    assert (second.text, second.time, second.reply_to, second.meta) == (
        "",
        None,
        None,
        {"stars": 3},
    )
    frame.to_parquet(path := tmp_path / "table")
    assert load(path) == [first, second]
    path.write_bytes(path.read_bytes()[:-9])
    with pytest.raises(InputError, match="truncated"):
        load(path)
