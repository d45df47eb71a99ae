"""`unsnarl route`, and training and measuring routing."""

import json
from pathlib import Path

import pytest

import unsnarl


@pytest.fixture
def files(cli, history, post):
    unsnarl.write(history, "history.jsonl")
    unsnarl.write([post("garden", "database"), post("garden"), post("new", "cycling")], "in.jsonl")


def lines(run):
    assert run.status == 0, run.err
    return [json.loads(line) for line in run.out.splitlines()]


def test_history_is_past_and_the_input_is_learned_only_on_request(cli, files, post):
    run = cli("route", "in.jsonl", "--history", "history.jsonl")
    assert [line["suggest"] for line in lines(run)] == ["database", None, None]
    assert "History: 520 messages" in run.err
    assert "1 of 3 openers" in run.err
    unsnarl.write([post("new", "cycling"), post("garden")], "more.jsonl")
    for options, is_known in ([], [False, False]), (["--learn"], [False, True]):
        found = lines(cli("route", "more.jsonl", "--history", "history.jsonl", *options))
        assert ["new" in line["channel_scores"] for line in found] == is_known


def test_the_receipt_says_why_nothing_was_suggested(cli, files):
    assert "needs 200 earlier ones" in cli("route", "in.jsonl", "history.jsonl").err


def test_filters_spare_the_history(cli, files, history):
    found = lines(cli("route", "in.jsonl", "--history", "history.jsonl", "--channel", "garden"))
    assert [len(line["channel_scores"]) for line in found] == [4, 4]
    found = lines(cli("route", "history.jsonl", "--since", history[-2].time.isoformat()))
    assert [len(line["channel_scores"]) for line in found] == [4, 4]


@pytest.mark.parametrize(
    "content",
    [
        "db: Postgres and backups\n'#plants': {keywords: [roses, no, 42]}\n",
        '\ufeff{"db": "Postgres and backups", "plants": ["roses"]}',
        '[{"name": "db", "purpose": {"value": "Postgres and backups"}}, {"name": "plants"}]',
    ],
)
def test_descriptions_as_people_write_them(cli, files, content):
    Path("about.yaml").write_text(content, encoding="utf-8")
    scores = lines(cli("route", "in.jsonl", "--descriptions", "about.yaml"))[0]["channel_scores"]
    assert scores["db"] > scores["plants"]


@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        (["--history", "missing.jsonl"], 1, "missing.jsonl"),
        (["--descriptions", "missing.yaml"], 1, "missing.yaml"),
        (["--descriptions", "typo.yaml"], 1, "keyword"),
        (["--budget", "0"], 2, "For 1%, give 0.01"),
        (["--history", "out.jsonl"], 2, "one of the inputs"),
    ],
)
def test_bad_options_name_the_cause_and_spare_the_output(cli, files, options, status, cause):
    Path("typo.yaml").write_text("db: {keyword: [sql]}")
    Path("out.jsonl").write_text("kept")
    run = cli("route", "in.jsonl", "-o", "out.jsonl", *options)
    assert (run.status, Path("out.jsonl").read_text()) == (status, "kept")
    assert cause in run.err


def test_pseudonyms_hold_in_quoted_history_and_descriptions(cli, history, post):
    signed = [
        post(m.channel, author=f"Zelda Quarrington{n}", text=f"{m.text} @Thorvald")
        for n, m in enumerate(history)
    ]
    unsnarl.write([post("garden", author="Thorvald"), *signed], "history.jsonl")
    unsnarl.write([post("garden", text="thorvald, my postgres replica needs a vacuum")], "in.jsonl")
    Path("about.yaml").write_text("ask-thorvald: Questions for Thorvald")
    options = "--history", "history.jsonl", "--descriptions", "about.yaml", "--pseudonymize"
    run = cli("route", "in.jsonl", *options)
    (line,) = lines(run)
    assert "thorvald" not in (run.out + run.err).lower()
    assert line["text"].split(",")[0] in line["suggest_reason"]["messages"][0]["text"]


def test_tables_and_spreadsheets_take_the_new_columns(cli, files, history, post):
    assert cli("route", "in.jsonl", "--history", "history.jsonl", "-o", "out.csv").status == 0
    assert ",database," in Path("out.csv").read_text(encoding="utf-8")
    arrow = pytest.importorskip("pyarrow", reason="needs the parquet extra")
    table = arrow.table({"channel": ["garden"], "text": [post("database").text]})
    assert unsnarl.route(table, history=history)["suggest"].to_pylist() == ["database"]


@pytest.mark.parametrize("method", ["default", "wmd", "density", "tfidf", "lda", "subword"])
def test_each_method_trains_on_an_export_and_routes(cli, files, history, method):
    unsnarl.write(history[:100], "history.jsonl")
    if method == "wmd":
        pytest.importorskip("ot", reason="needs the train extra")
    assert cli("train", "routing", "history.jsonl", "--method", method, "-o", "own").status == 0
    run = cli("evaluate", "routing", "history.jsonl", "--model", "own", "--json")
    assert json.loads(run.out)["scores"]["later openers"]["accuracy"] > 50


def test_a_model_keeps_the_settings_of_the_one_it_builds_on(cli, files, tmp_path):
    (tmp_path / "settings.yaml").write_text("opener_weight: 7")
    cli("train", "routing", "history.jsonl", "--config", "settings.yaml", "-o", "first")
    cli("train", "routing", "history.jsonl", "--model", "first", "-o", "second")
    manifest = json.loads((tmp_path / "second/manifest.json").read_bytes())
    assert manifest["config"]["opener_weight"] == 7


def test_a_transformer_can_stand_in_for_the_encoder(cli, files, tiny_transformer):
    cli("train", "routing", "history.jsonl", "--encoder", tiny_transformer, "-o", "own")
    run = cli("route", "in.jsonl", "--history", "history.jsonl", "--model", "own")
    assert lines(run)[0]["suggest"] == "database"


def test_training_on_one_channel_is_refused(cli, files):
    run = cli("train", "routing", "history.jsonl", "--channel", "garden", "-o", "own")
    assert run.status == 1
    assert "two channels" in run.err
