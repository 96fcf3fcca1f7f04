"""Pack a source's inputs into shards, in order of path."""

import hashlib
import sqlite3
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
from tqdm import tqdm

from vectorark.rejection import Reason, Rejected
from vectorark.tables.archives import contents_of, large_archives, place_of
from vectorark.tables.code import code_of
from vectorark.tables.errors import BuildError
from vectorark.tables.inputs import Input, Wanted
from vectorark.tables.remote import Remote
from vectorark.tables.shards import IDENTITY, Shard, cut, put_shard
from vectorark.tables.sources import read_source
from vectorark.tables.store import Store, digest_of

STAGE = "ingest"
ORIGINAL = pa.field("original", pa.binary())
_ARCHIVES = "archives"  # the records of those that have been packed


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
    try:
        archives = large_archives(job.path)
        keys = _archive_keys(job, set(archives))
        known = {archive: shards for archive, key in keys.items() if (shards := _recall(store, key))}
        runs, broken = _pack(store, job, archives, frozenset(known))
        now = _archive_keys(job, keys.keys() - known.keys() - broken)  # one may still be being copied
    except (BuildError, sqlite3.OperationalError) as error:
        raise BuildError(f"source {job.source}: {error}") from None
    for index, archive in enumerate(archives):
        if archive in known:
            runs[2 * index + 1] = known[archive]
        elif archive in now and now[archive] == keys[archive]:
            store.remember(_ARCHIVES, keys[archive], [shard._asdict() for shard in runs[2 * index + 1]])
    return [shard for place in sorted(runs) for shard in runs[place]]


def _pack(
    store: Store, job: Ingest, archives: Sequence[str], skipped: frozenset[str]
) -> tuple[dict[int, list[Shard]], set[str]]:
    """The shards at each place among the archives, and the archives that could not be read to their end."""
    inputs = _opened(job, read_source(job.path, replace(job.wanted, skipped=skipped), store.scratch))
    counted = tqdm(inputs, f"{STAGE} {job.source}", unit=" inputs", leave=False, delay=1, mininterval=1)
    rows = _rows(job, _sorted(counted, store.scratch))
    runs, names, broken, path_of = defaultdict(list), set(archives), set(), itemgetter(IDENTITY.index("path"))
    for place, neighbours in groupby(rows, lambda row: place_of(path_of(row), archives)):
        for run in cut(neighbours, job.shard_rows, itemgetter(0), lambda row: len(row[-1] or b"")):
            runs[place].append(put_shard(store, run, [ORIGINAL]))
            broken |= names.intersection(map(path_of, run))
    return runs, broken


def _opened(job: Ingest, inputs: Iterable[Input]) -> Iterator[Input]:
    taken_down = Rejected(Reason.TAKEN_DOWN, "its file's hash is on the takedown list")
    for found in inputs:
        if found.is_bundle and job.wanted.bundles and found.data is not None:
            members = job.wanted.bundles.open(found.path, found.data)
            is_listed = hashlib.sha256(found.data).hexdigest() in job.taken_down
            yield from (member._replace(problem=taken_down) if is_listed else member for member in members)
        else:
            yield found


def _archive_keys(job: Ingest, archives: set[str]) -> dict[str, str]:
    """All that decides each archive's shards."""
    options = [job.source, job.licence, repr(job.wanted), job.shard_rows, sorted(job.taken_down)]
    contents = contents_of(job.path, archives).items()
    return {archive: digest_of([_code(), options, archive, content]) for archive, content in contents}


@cache
def _code() -> str:
    return digest_of(code_of(Path(__file__)))


def _recall(store: Store, key: str) -> list[Shard]:
    shards = [Shard(**entry) for entry in store.recall(_ARCHIVES, key) or ()]
    return shards if all(store.holds(shard.digest) for shard in shards) else []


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
