"""One pass over the ledger, a few files at a time: exact counts, and some rows for each reason."""

from collections import Counter, defaultdict
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from vectorark.report.sampling import Row, shuffled, varied
from vectorark.tables.bucket import overlapped
from vectorark.tables.dataset import list_files, read_file
from vectorark.tables.errors import BuildError

EXAMPLES = 4  # of each reason
_KEYS = ["source", "licence", "stage", "reason"]
_FILES_A_BATCH = 64


class Census(NamedTuple):
    counts: pa.Table  # `rows`, for each source, licence, stage and reason that occur together
    examples: dict[str, list[Row]]  # by reason

    def tally(self, *keys: str) -> pa.Table:
        """`inputs` and `kept` for each value of the keys, the largest first."""
        rows, is_kept = self.counts["rows"], self.counts["reason"].is_null()
        table = self.counts.append_column("inputs", rows).append_column("kept", pc.if_else(is_kept, rows, 0))
        order = [("inputs", "descending"), *((key, "ascending") for key in keys)]
        return _summed(table, list(keys), ["inputs", "kept"]).sort_by(order)


def take_census(folder: str | Path) -> Census:
    """A reason's examples come from the first few files that have it, so few shards need be opened to draw them."""
    if not (names := shuffled(list_files(folder, ".parquet"))):
        raise BuildError(f"{folder} holds no ledger; run `dvc repro render` or `dvc pull`")
    files, counts = overlapped(partial(read_file, folder), names), list[pa.Table]()
    found, seen = defaultdict[str, list[Row]](list), Counter[str]()
    while batch := [pq.ParquetFile(pa.BufferReader(data)) for data in islice(files, _FILES_A_BATCH)]:
        tables = [file.read(_KEYS, use_threads=False) for file in batch]
        for file, table in zip(batch, tables, strict=True):
            reasons = pc.unique(table["reason"]).drop_null().to_pylist()
            if wanted := [reason for reason in reasons if seen[reason] < EXAMPLES]:
                rows = file.read(use_threads=False).sort_by("id")
                for reason in wanted:
                    found[reason] += rows.filter(pc.equal(rows["reason"], reason))[:EXAMPLES].to_pylist()
                seen.update(wanted)
        keys = pa.concat_tables(tables)
        counts = [_summed(pa.concat_tables([*counts, keys.append_column("rows", pa.repeat(1, len(keys)))]), _KEYS)]
    return Census(counts[0], {reason: varied(rows, EXAMPLES) for reason, rows in found.items()})


def _summed(table: pa.Table, keys: list[str], columns: list[str] | None = None) -> pa.Table:
    columns = columns or ["rows"]
    sums = table.group_by(keys, use_threads=False).aggregate([(column, "sum") for column in columns])
    return sums.rename_columns({f"{column}_sum": column for column in columns}).select(keys + columns)
