import os
import re
import shutil
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

import unsnarl
from unsnarl.api.analysis import SAMPLE
from unsnarl.cli import main

# The networks here are tiny, and on a busy machine torch's threads mostly wait for each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def data():
    """The public data sets, read in place."""
    folder = Path(os.environ.get("UNSNARL_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not folder.is_dir():
        pytest.skip(f"no data sets at {folder}: set UNSNARL_DATA")
    return folder.resolve()


def pytest_sessionfinish(session):
    """In CI everything is installed, so a skipped test is a test that was lost."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")  # A worker has none.
    if os.environ.get("CI") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("UNSNARL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("UNSNARL_CONFIG", os.devnull)
    monkeypatch.setenv("UNSNARL_DB", str(tmp_path / "data" / "store.sqlite"))


@pytest.fixture(scope="session")
def sample():
    """The demo's messages. Each has its model-labelled conversation in `meta`."""
    return list(unsnarl.read(SAMPLE))


@pytest.fixture
def cli(capfd, tmp_path, monkeypatch):
    """Runs the command line in a scratch folder, and gives its status and both outputs."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments):
        capfd.readouterr()
        with pytest.raises(SystemExit) as stopped:
            main([str(argument) for argument in arguments])
        out, err = capfd.readouterr()
        return SimpleNamespace(status=stopped.value.code, out=out, err=err)

    return run


@pytest.fixture
def guard(tmp_path):
    """For processes that may connect to some ports of 127.0.0.1, and to nothing else."""
    (log := tmp_path / "guard.log").touch()

    def environment(*ports):
        # With a proxy set, some libraries would send even loopback requests there.
        own = {k: v for k, v in os.environ.items() if not k.lower().endswith("_proxy")}
        paths = [str(Path(__file__).parent / "offline" / "guard"), own.get("PYTHONPATH")]
        settings = {"GUARD_LOG": str(log), "GUARD_ALLOWS": " ".join(map(str, ports))}
        return own | settings | {"PYTHONPATH": os.pathsep.join(filter(None, paths))}

    return SimpleNamespace(
        environment=environment,
        refused=lambda: re.findall(r"refused (.*)", log.read_text()),
        processes=lambda: log.read_text().count("guarded"),
    )


@pytest.fixture(scope="module")
def browser():
    sync_api = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    chromium = next(filter(None, map(shutil.which, ("chromium", "chromium-browser"))), None)
    if chromium is None:
        pytest.skip("Chromium is not on the PATH")
    offline = [
        *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
        *("--disable-gpu", "--disable-quic", "--no-first-run"),
    ]
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=offline)


@pytest.fixture(scope="session")
def tiny_transformer(tmp_path_factory):
    """A real BERT, tiny and untrained, saved as one from the hub would be."""
    transformers = pytest.importorskip("transformers", reason="needs the train extra")
    folder = tmp_path_factory.mktemp("transformer")
    letters = "abcdefghijklmnopqrstuvwxyz0123456789"
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters)]
    transformers.BertTokenizer({p: n for n, p in enumerate(pieces)}).save_pretrained(folder)
    transformers.set_seed(0)
    config = transformers.BertConfig(
        vocab_size=len(pieces),
        hidden_size=32,
        num_hidden_layers=1,
        num_attention_heads=2,
        intermediate_size=32,
    )
    transformers.BertModel(config).save_pretrained(folder)
    return str(folder)
