"""The queue of imports and retraining. Each job runs in a process of its own, one at a time."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, Literal

import msgspec
from filelock import BaseFileLock, FileLock, Timeout
from starlette.exceptions import HTTPException

from unsnarl.server.metrics import Metrics
from unsnarl.store.database import Database

#: Jobs that may wait or run at once.
CAPACITY = 8
_REMEMBERED = 20
_STOPPED = "The job stopped unexpectedly. The server's log says where. It is safe to run it again."

Kind = Literal["import", "analysis", "retrain"]


class Job(msgspec.Struct):
    id: int
    kind: Kind
    #: The name of the upload, or the task.
    subject: str
    state: Literal["uploading", "waiting", "running", "done", "failed", "cancelled"] = "uploading"
    stage: str = ""
    done: int = 0
    total: int = 0
    #: What was imported, or the scores before and after retraining.
    result: dict[str, Any] | None = None
    error: str | None = None

    @property
    def is_open(self) -> bool:
        return self.state in ("uploading", "waiting", "running")


class Queue:
    def __init__(self, database: Database, metrics: Metrics) -> None:
        self._database, self._ended = database, metrics.jobs
        self._jobs: dict[int, Job] = {}
        self._ids = count(1)
        self._lock = threading.Lock()
        self._runner = ThreadPoolExecutor(1)
        self._process: subprocess.Popen[bytes] | None = None
        self._clear_away_orphans()
        # The lock lies apart from the uploads, since Windows deletes no folder that holds one.
        self._name = secrets.token_hex(8)
        self._claim = self._lock_of(self._name)
        self._claim.acquire()

    def jobs(self) -> list[Job]:
        with self._lock:
            return list(reversed(self._jobs.values()))

    def reserve(self, kind: Kind, subject: str) -> Job:
        """Take a place before an upload begins, so that uploads cannot fill the disk."""
        with self._lock:
            if sum(job.is_open for job in self._jobs.values()) >= CAPACITY:
                raise HTTPException(429, f"{CAPACITY} jobs are waiting. Cancel one, or wait.")
            for old in [job for job in self._jobs.values() if not job.is_open][:-_REMEMBERED]:
                del self._jobs[old.id]
            job = Job(next(self._ids), kind, subject)
            return self._jobs.setdefault(job.id, job)

    def folder(self, job: Job) -> Path:
        """For the job's upload and temporary files. It is deleted when the job ends."""
        return self._database.private_folder(self._place_of(job))

    def start(self, job: Job, **arguments: Any) -> Job:
        with self._lock:
            if job.is_open:
                job.state = "waiting"
                self._runner.submit(self._run, job, arguments)
        return job

    def cancel(self, id: int) -> Job:
        """The store comes to no harm when its writer is killed."""
        with self._lock:
            if (job := self._jobs.get(id)) is None:
                raise HTTPException(404, "There is no such job.")
            if job.state == "running" and self._process:
                self._process.kill()
            self._end(job, "cancelled")
        return job

    def close(self) -> None:
        for job in self.jobs():
            self.cancel(job.id)
        self._runner.shutdown()
        self._claim.release()
        self._clear_away_orphans()

    def _place_of(self, job: Job) -> str:
        return f"uploads/{self._name}-{job.id}"

    def _lock_of(self, server: str) -> BaseFileLock:
        path = self._database.private_folder("servers") / server
        return FileLock(path, timeout=0, mode=0o600, thread_local=False)

    def _clear_away_orphans(self) -> None:
        """Each server holds a lock while it runs. The uploads of any other are left over."""
        locks, uploads = map(self._database.private_folder, ("servers", "uploads"))
        for name in {
            path.name.partition("-")[0] for path in (*locks.iterdir(), *uploads.iterdir())
        }:
            with suppress(Timeout, OSError):
                with self._lock_of(name):
                    for folder in uploads.glob(f"{name}*"):
                        shutil.rmtree(folder)
                (locks / name).unlink()

    def _run(self, job: Job, arguments: dict[str, Any]) -> None:
        # The order goes through a pipe, since anyone can read a password on a command line.
        location = self._database.url.render_as_string(hide_password=False)
        order = {"db": os.fspath(self._database.file or location), "kind": job.kind, **arguments}
        try:
            with self._lock:
                if not job.is_open:
                    return
                job.state = "running"
                self._process = process = subprocess.Popen(
                    [sys.executable, "-P", "-m", "unsnarl.server.worker"],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    # A job that is killed cannot delete what it has unpacked.
                    env=os.environ | dict.fromkeys(("TMPDIR", "TMP"), str(self.folder(job))),
                )
            with process:
                assert process.stdin
                assert process.stdout
                process.stdin.write(f"{json.dumps(order)}\n".encode())
                process.stdin.flush()
                for line in process.stdout:
                    for name, value in json.loads(line).items():
                        setattr(job, name, value)
        finally:
            with self._lock:
                if job.result is None and job.is_open:
                    job.error = job.error or _STOPPED
                self._end(job, "failed" if job.result is None else "done")

    def _end(self, job: Job, state: Literal["done", "failed", "cancelled"]) -> None:
        shutil.rmtree(self._database.folder / self._place_of(job), ignore_errors=True)
        if job.is_open:
            job.state = state
            self._ended.labels(job.kind, state).inc()
