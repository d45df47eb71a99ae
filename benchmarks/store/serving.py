"""A real `unsnarl serve` on loopback, and clients for it."""

import http.client
import json
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


class Client:
    def __init__(self, port: int, token: str) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=300)
        self._headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}

    def ask(self, path: str, method: str = "GET", body: object = None) -> bytes:
        self._connection.request(method, path, body and json.dumps(body), self._headers)
        response = self._connection.getresponse()
        answer = response.read()
        if response.status >= 400:
            raise RuntimeError(f"{method} {path}: {response.status} {answer[:200]!r}")
        return answer

    def server_cpu(self) -> float:
        metrics = self.ask("/metrics").decode()
        return float(re.search(r"^process_cpu_seconds_total (\S+)", metrics, re.MULTILINE)[1])


@contextmanager
def serving(db: str) -> Iterator[Callable[[], Client]]:
    command = [sys.executable, "-m", "unsnarl", "serve", "--port", "0", "--db", db]
    environment = os.environ | {"UNSNARL_TOKEN": ""}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as server:
        try:
            links = (re.search(r":(\d+)/\?token=(\S+)", line) for line in server.stderr)
            port, token = next(filter(None, links)).groups()
            yield lambda: Client(int(port), token)
        finally:
            server.terminate()
