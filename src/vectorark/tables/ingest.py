"""Pack a source's inputs into shards, in order of path."""

import hashlib
import sqlite3
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
from tqdm import tqdm

from vectorark.rejection import Reason
from vectorark.tables.errors import BuildError
from vectorark.tables.inputs import Input, Wanted
from vectorark.tables.remote import Remote
from vectorark.tables.shards import Shard, cut, put_shard
from vectorark.tables.sources import read_source
from vectorark.tables.store import Store, digest_of

STAGE = "ingest"
ORIGINAL = pa.field("original", pa.binary())


class Ingest(NamedTuple):
    source: str
    path: Path | Remote
    licence: str
    wanted: Wanted
    shard_rows: int
    taken_down: frozenset[str] = frozenset()  # the hashes of inputs whose bytes are left out


def row_id(source: str, path: str, copy: int = 0) -> str:
    """`copy` tells apart the members of an archive, or the rows of a table, that share one name."""
    return digest_of([source, path, copy])[:16]


def pack_source(store: Store, job: Ingest) -> list[Shard]:
    inputs = tqdm(
        read_source(job.path, job.wanted, store.scratch), f"{STAGE} {job.source}", unit=" inputs", leave=False
    )
    try:
        runs = cut(
            _rows(job, _sorted(inputs, store.scratch)), job.shard_rows, itemgetter(0), lambda row: len(row[-1] or b"")
        )
        return [put_shard(store, run, [ORIGINAL]) for run in runs]
    except (BuildError, sqlite3.OperationalError) as error:
        raise BuildError(f"source {job.source}: {error}") from None


def _rows(job: Ingest, inputs: Iterable[tuple[Any, ...]]) -> Iterator[tuple[Any, ...]]:
    for path, namesakes in groupby(inputs, itemgetter(0)):
        for copy, (_, sha256, licence, reason, detail, data) in enumerate(namesakes):
            identity = row_id(job.source, path, copy), sha256, job.source, path, licence or job.licence
            if sha256 in job.taken_down:
                reason, detail, data = str(Reason.TAKEN_DOWN), "its hash is on the takedown list", None
            yield *identity, STAGE if reason else None, reason, detail, data


def _sorted(inputs: Iterable[Input], scratch: Path) -> Iterator[tuple[Any, ...]]:
    """Sort on disk, so that memory does not grow with the source."""
    with tempfile.TemporaryDirectory(dir=scratch) as folder, closing(sqlite3.connect(Path(folder, "inputs"))) as spool:
        spool.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;"
            "CREATE TABLE inputs (path, sha256, licence, reason, detail, data)"
        )
        spool.executemany("INSERT INTO inputs VALUES (?, ?, ?, ?, ?, ?)", map(_record, inputs))
        spool.execute("CREATE INDEX in_order ON inputs (path, sha256, detail, licence)")
        yield from spool.execute("SELECT * FROM inputs ORDER BY path, sha256, detail, licence")


def _record(found: Input) -> tuple[Any, ...]:
    sha256 = None if found.data is None else hashlib.sha256(found.data).hexdigest()
    if found.problem:
        return found.path, sha256, found.licence, str(found.problem.reason), found.problem.detail, None
    return found.path, sha256, found.licence, None, None, found.data
