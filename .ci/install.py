"""Installs unsnarl as a stranger would, away from the checkout, and checks what they get.

    python .ci/install.py [EXTRA...]     by default, every extra

It needs `build` and `pip`. The git install is of the last commit.
"""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import tomllib
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
MOST_MEGABYTES, MOST_PACKAGES = 60, 50

#: What must import, with every module under it, when only that extra is installed.
FEATURES = {
    "core": "unsnarl.api unsnarl.cli unsnarl.formats unsnarl.report unsnarl.store",
    "bots": "unsnarl.bot unsnarl.collectors.reddit",
    "cluster": "unsnarl.runners.cluster",
    "parquet": "pyarrow.parquet",
    "server": "unsnarl.server psycopg.connection uvicorn.main websockets.asyncio",
    "train": "unsnarl.analyses unsnarl.collectors.articles unsnarl.tasks unsnarl.text",
}
IMPORT_ALL = """
import importlib, pkgutil, sys
for name in sys.argv[1:]:
    package = importlib.import_module(name)
    for module in pkgutil.walk_packages(getattr(package, "__path__", []), name + "."):
        if not module.name.endswith("migrations.env"):  # Alembic runs it.
            importlib.import_module(module.name)
"""
OFFLINE_DEMO = """
import sys
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise SystemExit(f"the demo used the network: {arguments}")
sys.addaudithook(refuse)
from unsnarl.cli import main
main(["demo", "-o", "offline.html"])
"""


def run(*command: object) -> str:
    done = subprocess.run([*map(str, command)], stdout=subprocess.PIPE, encoding="utf-8")
    if done.returncode:
        sys.exit(f"{done.stdout}Failed: {command}")
    return done.stdout


def require(holds: bool, claim: str) -> None:
    if not holds:
        sys.exit(f"Not true: {claim}")
    print(f"ok: {claim}", flush=True)


class Environment:
    def __init__(self, name: str, base: Environment | None = None) -> None:
        """One with a `base` sees what is installed there, so only the rest is downloaded."""
        venv.create(name)
        self.scripts = Path(name, "Scripts" if os.name == "nt" else "bin").absolute()
        self.python = self.scripts / ("python.exe" if os.name == "nt" else "python")
        self.packages = run(
            self.python, "-c", "import sysconfig as s; print(s.get_path('purelib'))"
        )
        if base:
            Path(self.packages.strip(), "base.pth").write_text(base.packages, encoding="utf-8")

    def pip(self, *arguments: object) -> str:
        return run(sys.executable, "-m", "pip", "--python", self.python, *arguments)

    def install(self, *arguments: object) -> None:
        pins = "--constraint", ROOT / "constraints.txt"
        self.pip("install", "--quiet", "--no-compile", *pins, *arguments)

    def check_imports(self, feature: str) -> None:
        run(self.python, "-c", IMPORT_ALL, *FEATURES[feature].split())
        print(f"ok: {feature} installs alone, and its modules import", flush=True)


def check(extras: list[str]) -> None:
    run(sys.executable, "-m", "build", "--wheel", "--outdir", "dist", ROOT)
    (wheel,) = Path("dist").absolute().glob("*.whl")
    megabytes = wheel.stat().st_size / 1e6
    require(megabytes <= MOST_MEGABYTES, f"the wheel's {megabytes:.1f} MB fit in {MOST_MEGABYTES}")

    core = Environment("core")
    core.install(wheel)
    names = {each["name"].lower() for each in json.loads(core.pip("list", "--format", "json"))}
    require(len(names) <= MOST_PACKAGES, f"the core's {len(names)} packages fit in {MOST_PACKAGES}")
    require("torch" not in names, "the core has no torch")
    core.check_imports("core")
    run(core.python, "-c", OFFLINE_DEMO)
    require(Path("offline.html").stat().st_size > 0, "the wheel's demo runs offline")

    from_git = Environment("git", core)
    from_git.install("--no-deps", "--ignore-installed", f"git+{ROOT.as_uri()}")
    run(from_git.scripts / "unsnarl", "demo")
    require(Path("unsnarl-report.html").stat().st_size > 0, "the demo runs from a git install")

    for extra in extras:
        alone = Environment(extra, core)
        alone.install(f"{wheel}[{extra}]")
        alone.check_imports(extra)


def main() -> None:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    extras = sys.argv[1:] or sorted(project["optional-dependencies"].keys() - {"all"})
    os.environ.pop("PYTHONPATH", None)
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        check(extras)


if __name__ == "__main__":
    main()
