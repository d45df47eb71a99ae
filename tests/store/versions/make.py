"""Keep a small store of today's schema, which every later version must open."""

import gzip
import tempfile
from pathlib import Path

import unsnarl
from unsnarl.api.analysis import SAMPLE
from unsnarl.store.migrations import LATEST

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        with unsnarl.Store(path := Path(folder, "store.sqlite")) as store:
            store.add(list(unsnarl.read(SAMPLE))[:10])
            store.correct("threads", "4", parent="1")
            store.forget(people=["kwame"])
            list(store.changes())
        with Path(__file__).with_name(f"{LATEST}.sqlite.gz").open("xb") as kept:
            kept.write(gzip.compress(path.read_bytes(), mtime=0))
