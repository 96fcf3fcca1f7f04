"""The keys of all of a stage's rows at once, for verdicts that depend on other rows. No row's content is read."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from vectorark.rejection import Reason
from vectorark.tables.shards import IDENTITY, VERDICT, Shard, get_columns, put_shard, rows_of
from vectorark.tables.store import Store

Rows = NDArray[np.int64]  # places among the rows of all the shards, in order


class Keys:
    """`widths` names the columns to hold, each as a NumPy array of that many bytes a row. Null becomes zeros."""

    def __init__(self, store: Store, shards: Sequence[Shard], widths: Mapping[str, int]) -> None:
        self._store, self._shards = store, shards
        self._starts = np.cumsum([0, *(shard.rows for shard in shards)])
        self._verdicts: list[tuple[Rows, Reason, pa.Array]] = []
        self.kept = np.zeros(self._starts[-1], bool)
        self.columns = {name: np.zeros(self._starts[-1], f"S{width}") for name, width in widths.items()}
        names, licences = [], []
        for shard, start, end in zip(shards, self._starts, self._starts[1:], strict=False):
            columns = get_columns(store, [shard.digest])
            self.kept[start:end] = columns["reason"].is_null()
            for name, array in self.columns.items():
                array[start:end] = _as_bytes(columns[name])
            names.append(joined(columns["id"], " (", columns["source"], ": ", columns["path"], ")"))
            licences.append(columns["licence"].dictionary_encode())
        self.names = pa.concat_arrays(names)  # as the ledger names a row: "id (source: path)"
        self.licences = pa.chunked_array(licences).combine_chunks()

    def batches(self, name: str, width: int, size: int) -> Iterator[tuple[slice, NDArray[np.bytes_]]]:
        """A column too wide to hold whole, in runs of shards of about `size` rows, each with its place."""
        for _, run in groupby(range(len(self._shards)), lambda index: self._starts[index] // size):
            indices = list(run)
            columns = (get_columns(self._store, [self._shards[index].digest])[name] for index in indices)
            values = np.concatenate([_as_bytes(column).astype(f"S{width}") for column in columns])
            yield slice(self._starts[indices[0]], self._starts[indices[-1] + 1]), values

    def by_source(self, values: Mapping[str, int]) -> NDArray[np.int64]:
        """For each row, its source's value."""
        return np.repeat([values[shard.source] for shard in self._shards], np.diff(self._starts))

    def reject(self, rows: Rows, reason: Reason, details: pa.Array) -> None:
        """`rows` are in order and still kept, and each has a detail."""
        self.kept[rows] = False
        self._verdicts.append((rows, reason, details))

    def shards(self, stage: str) -> list[Shard]:
        """The shards with the verdicts written in. A row that is rejected here keeps its other columns."""
        result = []
        for shard, start, end in zip(self._shards, self._starts, self._starts[1:], strict=False):
            verdicts = {}
            for rows, reason, details in self._verdicts:
                first, last = np.searchsorted(rows, [start, end])
                for row, detail in zip(rows[first:last].tolist(), details[first:last].to_pylist(), strict=True):
                    verdicts[row - start] = stage, str(reason), detail
            result.append(_rewritten(self._store, shard, verdicts) if verdicts else shard)
        return result


def joined(*parts: str | pa.Array) -> pa.Array:
    """Row by row, the parts as one text."""
    texts = (pc.cast(part, pa.large_string()) for part in (*parts, ""))
    return pc.binary_join_element_wise(*texts)


def with_column(store: Store, shard: Shard, donor: Shard, name: str) -> Shard:
    """The shard with one of its columns taken from another stage's output for the same rows."""
    columns = get_columns(store, [shard.digest]) | {name: get_columns(store, [donor.digest])[name]}
    return put_shard(store, rows_of(columns, columns), _payload(columns))


def _rewritten(store: Store, shard: Shard, verdicts: Mapping[int, tuple[str, str, str]]) -> Shard:
    columns = get_columns(store, [shard.digest])
    rows = rows_of(columns, columns)
    for row, verdict in verdicts.items():
        rows[row] = (*rows[row][: len(IDENTITY)], *verdict, *rows[row][len(IDENTITY + VERDICT) :])
    return put_shard(store, rows, _payload(columns))


def _as_bytes(column: pa.Array) -> NDArray[np.object_]:
    return column.cast(pa.binary()).fill_null(b"").to_numpy(zero_copy_only=False)


def _payload(columns: Mapping[str, pa.Array]) -> list[pa.Field]:
    return [pa.field(name, column.type) for name, column in columns.items() if name not in IDENTITY + VERDICT]
