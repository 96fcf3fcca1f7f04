"""Find an input's bytes in what ingest wrote."""

from contextlib import suppress
from functools import cache, lru_cache

import pyarrow.compute as pc

from vectorark.lineage.builds import INGESTED
from vectorark.lineage.reading import read_stream
from vectorark.report.sampling import Row
from vectorark.tables.errors import BuildError
from vectorark.tables.shards import read_manifest


class Originals:
    def __init__(self) -> None:
        self._manifest, self._shard = cache(read_manifest), lru_cache(16)(read_stream)

    def find(self, row: Row) -> Row | None:
        """The ingested row with this id, source and path, unless it is gone or its shard cannot be read.

        A takedown deletes shards from an object store at once, and a later ingest may have brought other bytes.
        """
        folder = f"{INGESTED}/{row['source']}"
        with suppress(BuildError, KeyError):
            for shard in self._manifest(folder):
                if shard.first <= row["path"] <= shard.last:
                    table = self._shard(folder, shard.name)
                    if (index := pc.index(table["id"], row["id"]).as_py()) >= 0:
                        found: Row = table.slice(index, 1).to_pylist()[0]
                        return found if row.get("sha256", found["sha256"]) == found["sha256"] else None
        return None
