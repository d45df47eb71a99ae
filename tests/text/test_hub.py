"""Downloads, from a stand-in for the Hugging Face hub on the loopback address."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from huggingface_hub import constants

from unsnarl.errors import ModelError
from unsnarl.text.hub import fetch

#: A path's start, to the status and the error code that the hub answers with.
REFUSALS = {
    "/tea/absent/": (401, "RepoNotFound"),
    "/tea/gated/": (403, "GatedRepo"),
    "/tea/blocked/": (403, ""),
    "/tea/pot/resolve/main/model.onnx": (404, "EntryNotFound"),
    "/tea/mirrored/": (404, ""),
}


@pytest.fixture
def requests(tmp_path, monkeypatch):
    seen = []

    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            seen.append(self.headers["User-Agent"])
            refusals = (REFUSALS[start] for start in REFUSALS if self.path.startswith(start))
            status, code = next(refusals, (200, ""))
            self.send_response(status)
            facts = {"X-Error-Code": code, "X-Repo-Commit": "a" * 40, "ETag": '"1"'}
            for header in (facts | {"Content-Length": 2}).items():
                self.send_header(*header)
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(b"{}")

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, address)
        assert template.startswith(address)
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", False)
        monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 10**9)
        yield seen
        server.shutdown()


def test_a_file_or_its_absence_is_asked_for_once_and_with_no_telemetry(requests):
    for _ in range(2):
        assert fetch("tea/pot", "config.json").read_text() == "{}"
        assert fetch("tea/pot", "model.onnx") is None
    assert len(requests) == 3
    assert not any("torch" in agent or "agent/" in agent for agent in requests)


@pytest.mark.parametrize(
    ("name", "advice"),
    [("tea/absent", "Check the name"), ("tea/gated", "terms"), ("tea/blocked", "Cannot reach")],
)
def test_a_failure_is_not_taken_for_a_missing_file(requests, name, advice):
    with pytest.raises(ModelError, match=advice):
        fetch(name, "config.json")


def test_a_mirrors_plain_404_is_a_missing_file(requests):
    assert fetch("tea/mirrored", "model.safetensors") is None
