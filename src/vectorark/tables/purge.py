"""Remove from the store everything that was made from some originals."""

from collections.abc import Collection, Iterator
from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from vectorark.tables.shards import IDENTITY, VERDICT
from vectorark.tables.store import Damaged, Store


def purge(store: Store, hashes: Collection[str]) -> int:
    """Delete each shard and dataset file, of any build, that holds more of such a row than its name and verdict.

    Lock the store first. The other rows of those shards are made again when they are next needed.
    """
    wanted, deleted = pa.array(hashes, pa.string()), 0
    for digest, table in stored_tables(store):
        if _holds(table, wanted):
            store.delete(digest)
            deleted += 1
    return deleted


def stored_tables(store: Store) -> Iterator[tuple[str, pa.Table]]:
    """Each shard and dataset file, with its digest."""
    for stored in list(store.objects()):
        # `get` deletes a damaged file itself, and what is not an Arrow stream is a ledger.
        with suppress(Damaged, pa.ArrowInvalid):
            yield stored.digest, pa.ipc.open_stream(store.get(stored.digest)).read_all()


def _holds(table: pa.Table, hashes: pa.Array) -> bool:
    rows = table.filter(pc.is_in(table["sha256"], hashes))
    return any(rows[name].null_count < len(rows) for name in rows.schema.names if name not in IDENTITY + VERDICT)
