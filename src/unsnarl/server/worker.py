"""Does one job. Its order is a line on standard input, and its news goes to standard output."""

import json
import os
import signal
import sys
from pathlib import Path
from typing import Any

import msgspec

from unsnarl.api.archive import Store
from unsnarl.errors import UnsnarlError
from unsnarl.server.faults import fault


def main() -> None:
    # Ctrl-C reaches the server too, which then ends this process.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    order = json.loads(sys.stdin.readline())
    try:
        with Store(order["db"], create=False) as store:
            _tell(result=msgspec.to_builtins(_work(store, order)))
    except UnsnarlError as error:
        folder = f"{Path(order['path']).parent}{os.sep}" if "path" in order else ""
        _tell(error=str(error).replace(folder, ""))
    except Exception as error:
        print(fault(error), file=sys.stderr)


def _work(store: Store, order: dict[str, Any]) -> object:
    def progress(stage: str, done: int, total: int) -> None:
        _tell(stage=stage, done=done, total=total)

    match order["kind"]:
        case "import":
            return store.add(order["path"], progress=progress, **order["options"])
        case "retrain":
            return store.retrain(order["task"], progress=progress)
    return store.add(reanalyze=order["again"], progress=progress)


def _tell(**news: object) -> None:
    try:
        print(json.dumps(news), flush=True)
    except OSError:
        # The server was killed, so nobody could cancel this job any more.
        os._exit(1)


if __name__ == "__main__":
    main()
