"""The evaluate stage: decode the test split, score each system on it, and report by tier."""

import json
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from tqdm import tqdm

from vectorark.evaluation.params import EvalParams
from vectorark.metrics.scores import summarise
from vectorark.model.card import card_text
from vectorark.model.record import read_record
from vectorark.model.systems import Case, Scores, score_case
from vectorark.pipeline.paints import paints_of
from vectorark.tables.cluster import run_tasks
from vectorark.tables.dataset import dataset_digest, read_split

FORMAT_VERSION = 1
RAY_FROM_ROWS = 32  # fewer are scored in less time than Ray takes to start

Row = dict[str, Any]


def evaluate_checkpoint(
    params: EvalParams, dataset: Path, checkpoint: Path, report: Path, ids: Collection[str] | None = None
) -> None:
    """With `ids`, only those test rows are scored."""
    table = read_split(dataset, "test")
    rows = sample_rows(
        table if ids is None else table.filter(pc.is_in(table["id"], pa.array(ids, pa.string()))), params
    )
    cases = list(predict(rows, checkpoint, params))
    finished = run_tasks(score_case, cases, busy=len(cases) >= RAY_FROM_ROWS)
    scores = dict(tqdm(finished, "score", len(cases), unit=" rows", mininterval=1))
    tiers = [row["tier"] for row in rows]
    systems = {
        system: summarise([getattr(scores[index], system) for index in range(len(rows))], tiers)
        for system in Scores._fields
    }
    counts = {"test_rows": table.num_rows, "scored_rows": len(rows)}
    header = {"format_version": FORMAT_VERSION, "data_digest": dataset_digest(dataset), **counts}
    report.parent.mkdir(parents=True, exist_ok=True)
    report.write_text(json.dumps(header | systems, indent=2, allow_nan=False) + "\n")
    card = card_text(read_record(checkpoint), {"data_digest": header["data_digest"], **systems["model"]})
    report.with_name("model-card.md").write_text(card)
    if rows:
        print(
            f"evaluate: scored {len(rows):,} of {table.num_rows:,} test rows into {report}", *_table(systems), sep="\n"
        )
    else:
        print(f"evaluate: the test split is empty, so every score in {report} is null; add sources to fill it")


def sample_rows(table: pa.Table, params: EvalParams) -> list[Row]:
    """All rows, or a seeded sample of `max_rows`, in the table's order."""
    chosen = np.random.default_rng(params.seed).permutation(table.num_rows)[: params.max_rows]
    return [table.slice(index, 1).to_pylist()[0] for index in np.sort(chosen)]


def predict(rows: Sequence[Row], checkpoint: Path, params: EvalParams) -> Iterator[Case]:
    from vectorark.model.decode import decode
    from vectorark.model.vectorizer import Vectorizer

    vectorizer = Vectorizer.load(checkpoint)
    for start in tqdm(range(0, len(rows), params.batch_size), "decode", unit=" batches", mininterval=1):
        batch = rows[start : start + params.batch_size]
        outlines, seeds = [row["image"]["bytes"] for row in batch], [row["view"]["seed"] for row in batch]
        for row, decoded in zip(batch, decode(vectorizer, outlines, seeds, params), strict=True):
            yield Case(row["svg"], row["polygons"], paints_of(row["paints"]), *decoded)


def _table(systems: dict[str, Any]) -> Iterator[str]:
    columns = "failed", "ssim", "mse", "spi", "ess", "rq", "segments"
    yield f"  {'':20}" + "".join(f"{column:>10}" for column in columns)
    for system, summary in systems.items():
        values = (summary["overall"][column] for column in columns)
        yield f"  {system:20}" + "".join(f"{'-':>10}" if value is None else f"{value:10.4g}" for value in values)
