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
_OUTCOME = "source", "stage", "reason"
_FILES_A_BATCH = 32


class Census(NamedTuple):
    """The tables count `inputs` and `kept`. Licences are counted apart, or the groups would be as many as the rows."""

    outcomes: pa.Table  # by source, stage and reason, with the `first` and `last` of their licences
    licences: pa.Table
    examples: dict[str, list[Row]]  # by reason


def take_census(folder: str | Path) -> Census:
    """A reason's examples come from the first few files that have it, so few shards need be opened to draw them."""
    if not (names := shuffled(list_files(folder, ".parquet"))):
        raise BuildError(f"{folder} holds no ledger; run `dvc repro render` or `dvc pull`")
    files, outcomes, licences = overlapped(partial(read_file, folder), names), [], list[pa.Table]()
    found, seen = defaultdict[str, list[Row]](list), Counter[str]()
    while batch := [pq.ParquetFile(pa.BufferReader(data)) for data in islice(files, _FILES_A_BATCH)]:
        tables = [file.read([*_OUTCOME, "licence"], use_threads=False) for file in batch]
        for file, table in zip(batch, tables, strict=True):
            reasons = pc.unique(table["reason"]).drop_null().to_pylist()
            if wanted := [reason for reason in reasons if seen[reason] < EXAMPLES]:
                rows = file.read(use_threads=False).sort_by("id")
                for reason in wanted:
                    found[reason] += rows.filter(pc.equal(rows["reason"], reason))[:EXAMPLES].to_pylist()
                seen.update(wanted)
        rows = _countable(pa.concat_tables(tables))
        outcomes.append(tally(rows, *_OUTCOME))
        licences = [tally(pa.concat_tables([*licences, rows.select(["licence", "inputs", "kept"])]), "licence")]
    examples = {reason: varied(rows, EXAMPLES) for reason, rows in found.items()}
    return Census(pa.concat_tables(outcomes), licences[0], examples)


def tally(table: pa.Table, *keys: str) -> pa.Table:
    """A line for each value of the keys, the largest first."""
    ways = {"inputs": "sum", "kept": "sum"} | ({"first": "min", "last": "max"} if "first" in table.schema.names else {})
    groups = table.group_by(keys, use_threads=False).aggregate(list(ways.items()))
    groups = groups.rename_columns({f"{name}_{way}": name for name, way in ways.items()}).select([*keys, *ways])
    return groups.sort_by([("inputs", "descending"), *((key, "ascending") for key in keys)])


def _countable(rows: pa.Table) -> pa.Table:
    more = {"inputs": pa.repeat(1, len(rows)), "kept": rows["reason"].is_null().cast(pa.int64())}
    more |= dict.fromkeys(("first", "last"), rows["licence"])
    return pa.table([*rows.columns, *more.values()], [*rows.schema.names, *more])
