"""Keeps a transformer's vectors on disk, so that each text is encoded only once."""

import hashlib
import os
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

import numpy as np
from platformdirs import user_cache_path

from unsnarl.errors import OutputError
from unsnarl.text.encoder import Floats


def cache_folder(kind: str) -> Path:
    return Path(os.environ.get("UNSNARL_CACHE") or user_cache_path("unsnarl"), kind)


class VectorCache:
    """One file for each encoder. It holds a hash of each text, never the text."""

    def __init__(self, checksum: str) -> None:
        self._folder = cache_folder("vectors")
        self._path = self._folder / f"{checksum[:32]}.sqlite"

    def vectors(self, texts: Sequence[str], encode: Callable[[list[str]], Floats]) -> Floats:
        if not texts:
            return np.empty((0, 0), np.float32)
        keys = {text: hashlib.sha256(text.encode(errors="replace")).digest() for text in texts}
        try:
            # Vectors say a good deal about private messages, so only their owner may read them.
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path, timeout=60)) as database, database:
                database.execute("CREATE TABLE IF NOT EXISTS vectors (key PRIMARY KEY, vector)")
                query = "SELECT vector FROM vectors WHERE key = ?"
                rows = {text: database.execute(query, [k]).fetchone() for text, k in keys.items()}
                if missing := [text for text, row in rows.items() if row is None]:
                    for text, vector in zip(missing, encode(missing), strict=True):
                        rows[text] = (vector.tobytes(),)
                    new = [(keys[text], *rows[text]) for text in missing]
                    database.executemany("REPLACE INTO vectors VALUES (?, ?)", new)
        except (OSError, sqlite3.Error) as error:
            raise OutputError(
                f"Cannot use the vector cache {self._path}: {error}. "
                "Delete it, or set UNSNARL_CACHE to another folder."
            ) from error
        return np.array([np.frombuffer(rows[text][0], np.float32) for text in texts])
