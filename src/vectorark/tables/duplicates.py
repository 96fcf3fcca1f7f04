"""Of the rows that share a signature, keep one. This reads the rows' names and signatures, never their content."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from vectorark.rejection import Reason
from vectorark.tables.shards import Shard, get_columns, put_shard, rows_of
from vectorark.tables.store import Store

_KEY = np.dtype([("signature", "S32"), ("rank", ">u4"), ("id", "S16"), ("shard", ">u4"), ("row", ">u4")])


def reject_duplicates(store: Store, stage: str, shards: Sequence[Shard], sources: Sequence[str]) -> list[Shard]:
    """The row from the earliest of `sources` wins, then the one with the lowest id."""
    tables = [get_columns(store, [shard.digest]) for shard in shards]
    keys = np.concatenate([_keys(tables[i], sources.index(shard.source), i) for i, shard in enumerate(shards)])
    keys.view(f"S{_KEY.itemsize}").sort()  # big-endian, so the order of the bytes is that of the fields
    wins = np.append(True, keys["signature"][1:] != keys["signature"][:-1])[: len(keys)]
    losers, winners = keys[~wins], keys[wins][np.cumsum(wins)[~wins] - 1]
    order = np.argsort(losers["shard"], kind="stable")

    result = list(shards)
    for group in filter(len, np.split(order, np.flatnonzero(np.diff(losers["shard"][order])) + 1)):
        index = int(losers["shard"][group[0]])
        details = {
            row: "the same drawing as {} ({}: {})".format(
                *(tables[at][name][match] for name in ("id", "source", "path"))
            )
            for row, (at, match) in zip(
                losers["row"][group].tolist(), winners[["shard", "row"]][group].tolist(), strict=True
            )
        }
        result[index] = _rewrite(store, stage, tables[index], details)
    return result


def _keys(columns: dict[str, pa.Array], rank: int, shard: int) -> np.ndarray:
    rows = enumerate(rows_of(columns, ("signature", "id", "reason")))
    return np.array([(signature, rank, id_, shard, row) for row, (signature, id_, reason) in rows if not reason], _KEY)


def _rewrite(store: Store, stage: str, columns: dict[str, pa.Array], details: dict[int, str]) -> Shard:
    rows, verdict = rows_of(columns, columns), list(columns).index("stage")
    for row, detail in details.items():
        rows[row] = (*rows[row][:verdict], stage, str(Reason.DUPLICATE), detail, *rows[row][verdict + 3 :])
    return put_shard(store, rows, [pa.field(name, column.type) for name, column in columns.items()][verdict + 3 :])
