"""The stance of single replies and of pairs. For a whole chat, use `analyze`."""

import os
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import batched
from pathlib import Path
from typing import Any, TypedDict, Unpack, overload

from msgspec.structs import asdict

from unsnarl.analyses.stance.judge import Judge
from unsnarl.api import tables
from unsnarl.errors import ModelError
from unsnarl.formats import ReadOptions
from unsnarl.formats.pairs import PairRecord, pair_record, read_pairs
from unsnarl.loading import Plan
from unsnarl.notebook import previewed
from unsnarl.types import Receipt, Stance

_BATCH_SIZE = 2048
Pairs = os.PathLike[str] | Iterable[Mapping[str, Any]]


class StanceOptions(TypedDict, total=False):
    model: str | Path | None
    method: str | None
    encoder: str | None
    #: Say `unsure` when the best score is below this.
    threshold: float | None
    #: The replies' language, in place of detecting it.
    lang: str | None


@overload
def stance(
    reply: str, /, parent: str | None = None, **options: Unpack[StanceOptions]
) -> Stance: ...
@overload
def stance[Table: tables.Table](pairs: Table, /, **options: Unpack[StanceOptions]) -> Table: ...
@overload
def stance(pairs: Pairs, /, **options: Unpack[StanceOptions]) -> Iterator[dict[str, Any]]: ...
@previewed
def stance(given: Any, /, parent: str | None = None, **options: Any) -> Any:
    """Whether a reply attacks its parent, supports it, or does neither.

    >>> stance("no", parent="we should pin the compiler version").stance
    'attack'
    >>> stance("no", parent="did you pin the compiler version?").stance
    'neutral'

    Pairs are dictionaries with `parent` and `reply`, a `Path` to a file of them, or a pandas or
    Arrow table. Each comes back with `stance` and `stance_scores` added.
    """
    if isinstance(given, os.PathLike):
        return stance_of_file(Path(given), ReadOptions(), Receipt(), **options)
    judge = _judge(Plan(["stance"], alone=True, **options) if options else _default_plan())
    if isinstance(given, str):
        return judge.pairs([(parent or "", given)])[0]
    rows = tables.rows(given) if tables.is_table(given) else given
    results = _judged(judge, (pair_record(row, f"Pair {n}") for n, row in enumerate(rows, 1)))
    if not tables.is_table(given):
        return results
    judged = list(results)
    columns = {name: [row[name] for row in judged] for name in Stance.__struct_fields__}
    return tables.with_columns(given, columns)


def stance_of_file(
    path: str | Path, reading: ReadOptions, receipt: Receipt, **options: Any
) -> Iterator[dict[str, Any]]:
    plan = Plan(["stance"], alone=True, **options)
    receipt.models.update(plan.describe())
    return _judged(_judge(plan), read_pairs(path, reading, receipt))


@cache
def _default_plan() -> Plan:
    return Plan(["stance"], alone=True)


def _judge(plan: Plan) -> Judge:
    method, setup = plan.steps["stance"]
    if isinstance(judge := method.start(setup), Judge):
        return judge
    raise ModelError(f"The model {setup.model.name} cannot score single pairs. Give it an export.")


def _judged(judge: Judge, records: Iterator[PairRecord]) -> Iterator[dict[str, Any]]:
    for batch in batched(records, _BATCH_SIZE):
        stances = judge.pairs([(record.parent, record.reply) for record in batch])
        yield from ({**r.fields, **asdict(s)} for r, s in zip(batch, stances, strict=True))
