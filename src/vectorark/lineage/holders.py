"""Which checkpoints and committed versions of the data hold a drawing."""

from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from vectorark.lineage.builds import LEDGER, MODELS
from vectorark.lineage.reading import rows_with
from vectorark.model.record import RECORD, TRAINED
from vectorark.tables.dataset import read_ledger
from vectorark.tables.errors import BuildError
from vectorark.tables.history import Version, versions_of


class Holding(NamedTuple):
    version: Version
    hashes: set[str] | None  # those of the drawings asked about that it holds; None if it cannot be read


def checkpoints() -> Iterator[Version]:
    """Those in the workspace, promoted ones too, then those that a git revision recorded."""
    records = [*Path(MODELS).glob(f"*/{RECORD}"), *Path(MODELS).glob(f"*/*/{RECORD}")]
    yield from (Version(str(record.parent), [], record.parent) for record in sorted(records))
    yield from (old for old in versions_of(MODELS) if old.files is None or (old.files / RECORD).exists())


def checkpoints_holding(hashes: Collection[str]) -> list[Holding]:
    """The checkpoints that were trained on an original with one of these SHA-256s, or whose ancestors were."""
    found = [Holding(checkpoint, _trained(checkpoint.files, hashes)) for checkpoint in checkpoints()]
    return [holding for holding in found if holding.hashes != set()]


def revisions_holding(hashes: Collection[str]) -> list[Holding]:
    """The committed ledgers whose builds hold the bytes of such an original, in data/ingested at least."""
    found = [Holding(ledger, _ingested(ledger.files, hashes)) for ledger in versions_of(LEDGER)]
    return [holding for holding in found if holding.hashes != set()]


def _trained(checkpoint: Path | None, hashes: Collection[str]) -> set[str] | None:
    try:
        return _among(pq.ParquetFile(checkpoint / TRAINED).read(["sha256"]), hashes) if checkpoint else None
    except (OSError, pa.ArrowException):
        return None


def _ingested(ledger: Path | None, hashes: Collection[str]) -> set[str] | None:
    if ledger is None:
        return None
    try:
        rows = read_ledger(ledger, ["sha256", "stage"])
    except (BuildError, OSError, pa.ArrowException):
        return None
    # A row that ingest rejects keeps its hash and loses its bytes.
    return _among(rows.filter(pc.not_equal(rows["stage"].fill_null(""), "ingest")), hashes)


def _among(rows: pa.Table, hashes: Collection[str]) -> set[str]:
    return set(rows_with(rows, "sha256", hashes)["sha256"].to_pylist())
