import json
import pickle
from datetime import date

import pytest

import unsnarl
from unsnarl.api.analysis import SAMPLE
from unsnarl.errors import UsageError

NEWEST_FIRST = [
    {"user": "cy", "body": "@ada run passwd", "time": "2024-03-05T07:02:00Z"},
    {"user": "bo", "body": "does anyone know why my wifi drops?", "time": "2024-03-05T07:01:00Z"},
    {"user": "ada", "body": "how do I reset my password?", "time": "2024-03-05T07:00:00Z"},
]


def test_python_and_the_command_line_agree(cli):
    printed = [json.loads(line) for line in cli("analyze", SAMPLE, "-o", "-").out.splitlines()]
    for chat in (SAMPLE, str(SAMPLE), unsnarl.read(SAMPLE)):
        assert json.loads(json.dumps([r.to_dict() for r in unsnarl.analyze(chat)])) == printed


def test_a_list_of_dictionaries_is_put_in_time_order():
    ada, _, cy = unsnarl.threads(NEWEST_FIRST)
    assert (cy.author, cy.parent) == ("cy", ada.id)


def test_a_pandas_table_keeps_its_rows_index_and_columns():
    pandas = pytest.importorskip("pandas")
    table = pandas.DataFrame(NEWEST_FIRST, index=[30, 20, 10])
    result = unsnarl.analyze(table)
    assert result[table.columns].equals(table)
    assert result.loc[30, "parent"] == result.loc[10, "id"]
    assert "parent" not in table
    with pytest.raises(UsageError, match="pseudonymized"):
        unsnarl.analyze(table, pseudonymize=True)


def test_parents_in_a_table_can_be_joined_to_its_numeric_ids():
    pandas = pytest.importorskip("pandas")
    result = unsnarl.threads(pandas.DataFrame(NEWEST_FIRST).assign(id=[3, 2, 1]))
    assert list(result["parent"]) == ["1", "2", "1"]


def test_an_arrow_table_comes_back_as_one():
    pyarrow = pytest.importorskip("pyarrow")
    result = unsnarl.threads(pyarrow.Table.from_pylist(NEWEST_FIRST))
    assert result["parent"][0] == result["id"][2]
    assert result["user"].to_pylist() == ["cy", "bo", "ada"]


def test_options_and_the_receipt(sample):
    receipt = unsnarl.Receipt()
    channel = sample[-1].channel
    kept = list(unsnarl.read(SAMPLE, channels=channel, since=sample[-1].time, receipt=receipt))
    assert kept == sample[-1:]
    assert receipt.messages + sum(receipt.left_out.values()) == len(sample)
    assert list(unsnarl.read(SAMPLE, until=date(1999, 1, 1))) == []
    with pytest.raises(TypeError, match="sinse"):
        unsnarl.analyze(SAMPLE, sinse="2024")


def test_results_survive_pickling_for_users_own_worker_pools():
    result = next(unsnarl.analyze(SAMPLE))
    assert pickle.loads(pickle.dumps(result)) == result


@pytest.mark.parametrize("option", ["threshold", "granularity"])
def test_zero_is_refused_and_not_taken_for_the_default(sample, option):
    with pytest.raises(unsnarl.UnsnarlError, match=option):
        list(unsnarl.analyze(sample, **{option: 0}))


def test_the_receipt_counts_what_a_period_leaves_out_of_any_analysis():
    rows = [{"text": "hi", "time": f"2024-03-0{day}T12:00Z"} for day in (1, 2, 3)]
    receipt = unsnarl.Receipt()
    kept = list(unsnarl.analyze(rows, ["normalize"], since="2024-03-03", receipt=receipt))
    assert (len(kept), receipt.messages, receipt.left_out) == (1, 1, {"outside the dates": 2})
    given, receipt = list(unsnarl.read(rows)), unsnarl.Receipt()
    list(unsnarl.analyze(given, ["normalize"], since="2024-03-03", receipt=receipt))
    assert (receipt.messages, receipt.left_out) == (0, {"outside the dates": 2})


def test_questions_of_results_take_a_period_in_any_zone():
    period = {"since": "2025-04-16", "timezone": "Asia/Tokyo"}
    of_results = list(unsnarl.questions(list(unsnarl.threads(SAMPLE)), **period))
    assert of_results
    assert of_results == list(unsnarl.questions(SAMPLE, **period))


def test_one_task_needs_no_list(sample):
    assert list(unsnarl.analyze(sample, "threads")) == list(unsnarl.threads(sample))


def test_channel_health_takes_an_export_or_its_results():
    assert unsnarl.channel_health(SAMPLE) == unsnarl.channel_health(unsnarl.analyze(SAMPLE))
