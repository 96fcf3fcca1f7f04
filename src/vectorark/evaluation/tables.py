"""Each row's scores and pictures, as Parquet."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from vectorark.evaluation.inputs import REAL
from vectorark.evaluation.results import Block, Posed
from vectorark.metrics.scores import FORMAT_VERSION, METRICS

_KEYS = dict.fromkeys(("benchmark", "input", "id", "sha256", "source", "path", "tier"), pa.string())
_TEXTS = dict.fromkeys(("system", "failure", "detail"), pa.string())
SCORES = pa.schema(_KEYS | _TEXTS | dict.fromkeys(METRICS, pa.float64()) | {"svg": pa.string()})
CASES = pa.schema(_KEYS | {"image": pa.binary(), "reference": pa.binary()})


class Tables(NamedTuple):
    scores: pq.ParquetWriter
    cases: pq.ParquetWriter

    def add(self, benchmark: str, block: Block) -> None:
        scores = [
            _keys(benchmark, posed)
            | {"system": system, "failure": score.failure, "detail": detail, "svg": svg}
            | score.metrics()
            for posed, system, score, svg, detail in block.results
        ]
        cases = [
            _keys(benchmark, posed) | {"image": _shown(posed), "reference": posed.case.reference}
            for posed in block.cases
        ]
        self.scores.write_table(pa.Table.from_pylist(scores, SCORES))
        self.cases.write_table(pa.Table.from_pylist(cases, CASES))


@contextmanager
def open_tables(folder: Path, protocol: str) -> Iterator[Tables]:
    folder.mkdir(parents=True, exist_ok=True)
    about = {"vectorark.format": str(FORMAT_VERSION), "vectorark.protocol": protocol}

    def writer(name: str, schema: pa.Schema) -> pq.ParquetWriter:
        (folder / name).unlink(missing_ok=True)  # it may be a link into DVC's cache
        return pq.ParquetWriter(folder / name, schema.with_metadata(about))

    with writer("scores.parquet", SCORES) as scores, writer("cases.parquet", CASES) as cases:
        yield Tables(scores, cases)


def _keys(benchmark: str, posed: Posed) -> dict[str, Any]:
    return posed.item._asdict() | {"benchmark": benchmark, "input": posed.input}


def _shown(posed: Posed) -> bytes:
    """A real image may be large, and of any format."""
    return posed.case.reference if posed.input == REAL else posed.case.image
