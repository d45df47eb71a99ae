import io
import os
import re
import stat
import subprocess
import sys
import tarfile

import pytest

from unsnarl.api.analysis import SAMPLE

LOG = b"[2024-03-05 09:00] <ada> hello\n"


@pytest.mark.parametrize("new_db", ["postgresql"], indirect=True)
def test_an_upload_is_imported_under_a_plain_name_and_then_deleted(store, serve, finished):
    client = serve(store)
    job = finished(client, client.post("/api/imports?name=../../help.log", content=LOG))
    assert (job["subject"], job["result"]["new"]) == ("help.log", 1)
    assert [result.channel for result in store.messages()] == ["help"]
    assert client.get("/api/imports").json()["imports"][0]["sources"] == {"help.log": "irc"}
    assert list(store.database.folder.parent.rglob("help.log")) == []


def test_a_name_is_never_opened_and_a_bad_upload_says_why(client, local, finished):
    job = finished(client, client.post("/api/imports", params={"name": SAMPLE}, content=b"\0\1"))
    assert job["state"] == "failed"
    assert "sample.jsonl" in job["error"]
    assert str(local.database.folder) not in job["error"]
    assert list(local.messages()) == []


def test_the_queue_is_bounded_and_cancellable_and_corrections_save_meanwhile(
    client, local, chat, wait_for
):
    local.add(chat(("ada", "tea?"), ("bo", "yes")))
    # The first job then waits for its turn to write, until it is cancelled.
    with local.database.write():
        uploads = [client.post("/api/imports?name=a.log", content=LOG) for _ in range(9)]
        assert [upload.status_code for upload in uploads] == [202] * 8 + [429]
        paths = list((local.database.folder / "uploads").rglob("*"))
        assert sum(path.name == "a.log" for path in paths) == 8
        assert not any(stat.S_IMODE(path.stat().st_mode) & 0o077 for path in paths)
        wait_for(lambda: client.get("/api/jobs").json()[-1]["stage"])
        for number in range(8, 0, -1):
            assert client.delete(f"/api/jobs/{number}").json()["state"] == "cancelled"
    assert list(local.database.folder.rglob("a.log")) == []
    assert len(list(local.messages())) == 2
    assert client.post("/api/analysis").status_code == 202
    assert client.put("/api/messages/2/corrections/threads", json={"parent": "1"}).is_success


def test_uploads_that_a_killed_server_left_are_cleared_away(local, serve):
    left = local.database.private_folder("uploads/killed") / "export.zip"
    left.write_bytes(LOG)
    serve(local)
    assert not left.exists()


def test_a_running_servers_uploads_outlive_a_forget_and_another_servers_start(local, serve, chat):
    local.add(chat(("ada", "tea?"), ("bo", "yes")))
    client = serve(local)
    local.forget(people=["ada"])
    with local.database.write():
        client.post("/api/imports?name=a.log", content=LOG)
        serve(local)
        assert len(list(local.database.folder.rglob("a.log"))) == 1


def test_a_cancelled_job_leaves_nothing_that_it_unpacked(
    client, local, wait_for, tmp_path, monkeypatch
):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    # It stays unpacked only while it is read, so that must take a while.
    (chat := tmp_path / "chat.jsonl").write_text('{"text": "hi"}\n' * 300_000)
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w:gz") as archive:
        archive.add(chat, "chat.jsonl")
    with local.database.write():
        job = client.post("/api/imports?name=chat.tgz", content=packed.getvalue()).json()
        wait_for(lambda: list(tmp_path.rglob("unsnarl-*")))
        client.delete(f"/api/jobs/{job['id']}")
    wait_for(lambda: not list(tmp_path.rglob("unsnarl-*")), patience=10)


def test_the_demo_has_a_store_of_its_own_and_leaves_nothing(tmp_path):
    httpx2 = pytest.importorskip("httpx2")
    pytest.importorskip("fastapi", reason="needs the server extra")
    command = [sys.executable, "-m", "unsnarl", "serve", "--demo", "--port", "0"]
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as server:
        try:
            links = (re.search(r"(http://\S+/)\?token=(\S+)", line) for line in server.stderr)
            address, token = next(filter(None, links)).groups()
            headers = {"Authorization": f"Bearer {token}"}
            found = httpx2.get(
                f"{address}api/search?q=flood", headers=headers, trust_env=False, timeout=60
            )
        finally:
            server.terminate()
    assert found.json()[0]["title"].startswith("Flood bug")
    assert list(tmp_path.iterdir()) == []
