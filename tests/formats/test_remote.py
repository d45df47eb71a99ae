"""Tables in parts, and inputs and outputs at fsspec URLs."""

import shutil
import uuid

import fsspec
import pytest

import unsnarl
from unsnarl.api.analysis import SAMPLE

parquet = pytest.importorskip("pyarrow.parquet", reason="needs the parquet extra")


@pytest.fixture(params=["folder", "file", "memory"])
def place(request, tmp_path, monkeypatch):
    monkeypatch.setattr("unsnarl.formats.writers.parquet.PART_ROWS", 40)
    places = {"file": tmp_path.as_uri(), "memory": f"memory://{uuid.uuid4()}"}
    return places.get(request.param, str(tmp_path))


def names(url):
    system, root = fsspec.url_to_fs(url)
    return [path.removeprefix(root.rstrip("/")) for path in system.find(root)]


def test_parts_read_back_whole_and_a_shorter_run_leaves_no_old_ones(sample, place):
    folder = f"{place}/chat.parquet/"
    for count, parts in ((100, 3), (80, 2), (0, 1)):
        unsnarl.write(sample[:count], folder)
        assert names(folder) == [f"/part-{number:06}.parquet" for number in range(parts)]
        assert list(unsnarl.read(folder)) == sample[:count]


@pytest.mark.parametrize("name", ["chat.parquet/", "chat.parquet", "chat.jsonl", "chat.csv"])
def test_a_failed_run_leaves_the_earlier_output(sample, place, name):
    def failing():
        yield from sample[50:150]
        raise unsnarl.UnsnarlError("stopped")

    unsnarl.write(sample[:50], f"{place}/{name}")
    before = names(place)
    with pytest.raises(unsnarl.UnsnarlError, match="stopped"):
        unsnarl.write(failing(), f"{place}/{name}")
    assert names(place) == before
    assert [m.text for m in unsnarl.read(f"{place}/{name}")] == [m.text for m in sample[:50]]


def test_a_folder_with_other_files_is_not_replaced(sample, place):
    with fsspec.open(f"{place}/chat.parquet/notes.txt", "w", auto_mkdir=True) as file:
        file.write("mine")
    with pytest.raises(unsnarl.UnsnarlError, match=r"holds notes\.txt"):
        unsnarl.write(sample, f"{place}/chat.parquet/")


def test_a_table_partitioned_by_channel_keeps_its_channels(tmp_path):
    import pyarrow

    rows = [
        {"id": "1", "channel": "c/c++ help", "text": "a", "time": "2024-03-05T07:00:00Z"},
        {"id": "2", "channel": None, "text": "b", "time": "2024-03-05T07:01:00Z"},
        {"id": "3", "channel": "rust", "text": "c", "time": "2024-03-05T07:02:00Z"},
    ]
    table = pyarrow.Table.from_pylist(rows)
    parquet.write_to_dataset(table, tmp_path, partition_cols=["channel"])
    parquet.write_metadata(table.schema, tmp_path / "_common_metadata")
    (tmp_path / "_SUCCESS").touch()
    for source in (tmp_path, tmp_path.as_uri()):
        assert list(unsnarl.read(source)) == list(unsnarl.read(rows))


def test_a_zip_at_a_url(sample, tmp_path):
    archive = shutil.make_archive(tmp_path / "export", "zip", SAMPLE.parent, SAMPLE.name)
    assert list(unsnarl.read(f"file://{archive}")) == sample


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["memory://nothing/here"], "does not exist"),
        (["nowhere://ada:secret@host/chat.zip"], "Protocol not known"),
        ([SAMPLE, "-o", "nowhere://ada:secret@host/chat.jsonl"], "Protocol not known"),
    ],
)
def test_a_bad_url_is_explained_without_its_password(cli, arguments, cause):
    done = cli("convert", *arguments)
    assert (done.status, cause in done.err, "secret" in done.err) == (1, True, False)


def test_an_input_is_not_overwritten_through_its_url(cli, tmp_path):
    shutil.copy(SAMPLE, tmp_path / "chat.jsonl")
    assert cli("convert", "chat.jsonl", "-o", (tmp_path / "chat.jsonl").as_uri()).status == 2
