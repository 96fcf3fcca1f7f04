"""Run a step of evaluation on the data stages' engine, so that it is spread, supervised and never done twice."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa

from vectorark.evaluation.benchmarks import Item
from vectorark.pipeline.stage import Stage
from vectorark.rejection import Reason, Rejected
from vectorark.tables.runner import make_job, map_rows
from vectorark.tables.shards import IDENTITY, VERDICT, Shard, arrow_type, cut, get_columns, put_shard, rows_of

RAY_FROM_ROWS = 24  # a row here costs ten times a data stage's, or more


class Step(NamedTuple):
    label: str  # of the progress bar
    function: Callable[..., Any]
    params: dict[str, Any]
    shard_items: int = 4  # on average
    patience: int = 1  # times `engine.row_seconds`
    rows_a_case: int = 1  # these count as one row towards starting Ray
    batched: bool = False  # the function takes a list of rows, and runs unsupervised
    here: bool = False  # in this process: it has the GPU, or the files


def run_step(stage: Stage, step: Step, items: Sequence[Item], rows: Sequence[Any]) -> list[Any]:
    """For each row, the fields of its result or a `Rejected`; None for a row that is None.

    `items` holds each row's own, in their order. A stored row bears its item's hash, so a takedown finds it.
    """
    work = [(item, row) for item, row in zip(items, rows, strict=True) if row is not None]
    if not work:
        return [None] * len(rows)
    limits = stage.settings.engine
    job = make_job(
        stage.store,
        stage.name,
        step.function,
        step.params,
        limits.row_seconds * step.patience,
        limits.row_megabytes,
        batched=step.batched,
    )
    shards = list(_pack(stage, work, step.shard_items))
    quarantine = Path("quarantine", f"{stage.name}.jsonl")
    enough = RAY_FROM_ROWS * step.rows_a_case
    done = map_rows(job, [shards], quarantine, label=step.label, ray_from_rows=enough, here=step.here)
    outcomes = (
        Rejected(Reason(reason), detail) if reason else tuple(fields)
        for shard in done
        for reason, detail, *fields in rows_of(
            get_columns(stage.store, [shard.digest]), (*VERDICT[1:], *job.writes.names)
        )
    )
    return [None if row is None else next(outcomes) for row in rows]


def _pack(stage: Stage, work: Sequence[tuple[Item, Any]], mean: int) -> Iterator[Shard]:
    """An item's rows stay together."""
    payload: list[pa.Field] = list(arrow_type(type(work[0][1])))
    for _, of_source in groupby(work, lambda pair: pair[0].source):
        groups = (list(pairs) for _, pairs in groupby(of_source, lambda pair: pair[0].id))
        for run in cut(groups, max(mean, 2), lambda pairs: pairs[0][0].id, _size):
            rows = [(*item[: len(IDENTITY)], *[None] * len(VERDICT), *row) for pairs in run for item, row in pairs]
            yield put_shard(stage.store, rows, payload)


def _size(pairs: Sequence[tuple[Item, Any]]) -> int:
    return sum(len(value) for _, row in pairs for value in row if isinstance(value, bytes | str))
