"""Finished partitions as Parquet files, so that an interrupted job goes on where it stopped.

A file is named by a digest of its messages, models and options, and so cannot be mistaken for
another's. It holds ids and scores, and no text.
"""

import hashlib
import json
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import fsspec
import msgspec
import pyarrow
import pyarrow.parquet

from unsnarl.errors import OutputError
from unsnarl.formats.remote import shown
from unsnarl.formats.writers.jsonl import to_json
from unsnarl.runners.partitions import Partition
from unsnarl.runners.pools import Findings
from unsnarl.text.vector_cache import cache_folder
from unsnarl.types import annotation_types


class Checkpoints:
    def __init__(self, folder: str | Path | None, recipe: str) -> None:
        self._name, self._recipe = str(folder or cache_folder("jobs")), recipe.encode()
        with self._explained():
            self._files, self._root = fsspec.url_to_fs(self._name)
        #: This job's own folder, named after its first partition.
        self._job = ""

    def path(self, partition: Partition) -> str:
        digest = hashlib.sha256(self._recipe + to_json(partition)).hexdigest()[:32]
        self._job = self._job or f"{self._root}/{digest}"
        return f"{self._job}/{digest}.parquet"

    def load(self, path: str) -> Findings | None:
        """None if the partition is still to do, or its file is damaged."""
        kinds = annotation_types()
        with suppress(OSError, KeyError, ValueError), self._files.open(path) as file:
            table = pyarrow.parquet.ParquetFile(file, page_checksum_verification=True).read()
            columns = [
                [msgspec.convert(json.loads(cell), kinds[name]) for cell in cells]
                for name, cells in table.to_pydict().items()
            ]
            return list(map(list, zip(*columns, strict=True)))
        return None

    def save(self, path: str, findings: Findings) -> None:
        columns = {
            type(column[0]).__name__: [to_json(annotation).decode() for annotation in column]
            for column in zip(*findings, strict=True)
        }
        draft = f"{path}.{secrets.token_hex(4)}"
        with self._explained():
            self._files.makedirs(self._job, exist_ok=True)
            with self._files.open(draft, "wb") as file:
                table = pyarrow.table(columns)
                pyarrow.parquet.write_table(
                    table, file, compression="zstd", write_page_checksum=True
                )
            self._files.mv(draft, path)

    def clear(self) -> None:
        if self._job:
            with suppress(OSError):
                self._files.rm(self._job, recursive=True)

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError, ImportError) as error:
            name = shown(self._name)
            cause = str(error).replace(self._name, name)
            raise OutputError(
                f"Cannot keep finished partitions in {name}: {cause}. "
                "Name another place with --checkpoints."
            ) from error
