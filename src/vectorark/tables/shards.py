"""A shard is a run of one source's rows, as an Arrow IPC stream. A stage's output is shards and their manifest.

Ingest fixes which rows a shard holds. Each later stage writes the same rows in the same order, rejected ones
included, with its own columns, so the outputs of several stages can be read side by side.
"""

import hashlib
import json
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, TypeVar, get_args, get_origin, get_type_hints

import pyarrow as pa

from vectorark.tables.cluster import held
from vectorark.tables.errors import BuildError
from vectorark.tables.listing import read_listing
from vectorark.tables.store import Damaged, Store, Stored, digest_of

FORMAT = 1
FORMAT_METADATA = {"vectorark.format": str(FORMAT)}
MANIFEST = "manifest.json"
MAX_SHARD_BYTES = 64 * 2**20

IDENTITY = ("id", "sha256", "source", "path", "licence")
VERDICT = ("stage", "reason", "detail")  # all null while the row is kept

_SCALARS = {str: pa.string(), bytes: pa.binary(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
Item = TypeVar("Item")


class Shard(NamedTuple):
    digest: str
    size: int
    source: str
    first: str  # the paths at its two ends
    last: str
    rows: int
    rejected: dict[str, int]  # by "stage/reason", in this stage or before
    example: str  # a rejected row's path and cause

    @property
    def kept(self) -> int:
        return self.rows - sum(self.rejected.values())

    @property
    def name(self) -> str:
        return f"{self.digest[:24]}.arrow"


def arrow_type(hint: Any) -> pa.DataType:
    """The column type for an annotation: a scalar, a list or a NamedTuple, any of which may be None."""
    if get_origin(hint) is list:
        return pa.list_(arrow_type(get_args(hint)[0]))
    if type(None) in get_args(hint):
        return arrow_type(next(option for option in get_args(hint) if option is not type(None)))
    if hint in _SCALARS:
        return _SCALARS[hint]
    return pa.struct([(name, arrow_type(field)) for name, field in get_type_hints(hint).items()])


def put_shard(store: Store, rows: Sequence[Sequence[Any]], payload: Iterable[pa.Field]) -> Shard:
    """Store rows of identity, verdict and payload. The arrays are made afresh, so equal rows give equal bytes."""
    schema = pa.schema([*((name, pa.string()) for name in IDENTITY + VERDICT), *payload], FORMAT_METADATA)
    columns = dict(zip(schema.names, zip(*rows, strict=True), strict=True))
    stored = put_batch(store, pa.RecordBatch.from_pydict(columns, schema))
    verdicts = zip(columns["path"], *(columns[name] for name in VERDICT), strict=True)
    failures = [verdict for verdict in verdicts if verdict[1]]
    rejected = Counter(f"{stage}/{reason}" for _, stage, reason, _ in failures)
    example = f"{failures[0][0]}: {failures[0][3]}" if failures else ""
    source, paths = columns["source"][0], columns["path"]
    counts = dict(sorted(rejected.items()))
    return Shard(*stored, source, paths[0], paths[-1], len(rows), counts, example)


def put_batch(store: Store, batch: pa.RecordBatch) -> Stored:
    """Store it as a stream, with no second copy in memory."""
    with tempfile.TemporaryDirectory(dir=store.scratch) as folder:
        with (draft := Path(folder, "stream")).open("wb") as file, pa.ipc.new_stream(file, batch.schema) as writer:
            writer.write_batch(batch)
        size = draft.stat().st_size
        return Stored(store.put_file(draft), size)


def get_columns(store: Store, digests: Iterable[str]) -> dict[str, pa.Array]:
    """The columns of one shard as several stages wrote it. A later stage's verdict replaces an earlier one's."""
    columns: dict[str, pa.Array] = {}
    for digest in digests:
        batch = pa.ipc.open_stream(store.get(digest)).read_next_batch()
        columns.update(zip(batch.schema.names, batch.columns, strict=True))
    return columns


def rows_of(columns: dict[str, pa.Array], names: Iterable[str]) -> list[tuple[Any, ...]]:
    return list(zip(*(columns[name].to_pylist() for name in names), strict=True))


def cut(
    items: Iterable[Item], mean: int, name: Callable[[Item], str], size: Callable[[Item], int] = lambda _: 0
) -> Iterator[list[Item]]:
    """Cut sorted items into runs of half to twice `mean`.

    A run ends where an item's name hashes to a mark, so adding or removing an item leaves distant runs as they were.
    """
    run: list[Item] = []
    total, half = 0, mean // 2
    for item in items:
        run.append(item)
        total += size(item)
        marked = int.from_bytes(hashlib.sha256(name(item).encode()).digest()[:8]) % half == 0
        if (marked and len(run) >= half) or len(run) >= 2 * mean or total >= MAX_SHARD_BYTES:
            yield run
            run, total = [], 0
    if run:
        yield run


def write_output(store: Store, folder: str | Path, shards: Sequence[Shard]) -> None:
    store.publish(folder, {shard.name: shard.digest for shard in shards}, {s.digest: s.rows for s in shards})
    entries = [shard._asdict() for shard in shards]
    manifest = {"format": FORMAT, "shards": entries, "digest": digest_of(entries)}
    Path(folder, MANIFEST).write_text(json.dumps(manifest, indent=1) + "\n")


def read_output(store: Store, folder: str | Path) -> list[Shard]:
    shards = read_manifest(folder)
    _bring_in(store, Path(folder), shards)
    return shards


def read_manifest(folder: str | Path) -> list[Shard]:
    try:
        manifest = json.loads(Path(folder, MANIFEST).read_bytes())
    except (FileNotFoundError, ValueError):
        raise BuildError(f"{folder} is missing or unfinished; run `dvc repro`") from None
    if manifest.get("format", FORMAT) > FORMAT:
        raise BuildError(f"{folder} has format {manifest['format']}, which needs a later release of vectorark")
    if manifest.get("digest") != digest_of(manifest.get("shards")):
        raise Damaged(f"{Path(folder, MANIFEST)} is damaged; run `dvc repro`")
    return [Shard(**entry) for entry in manifest["shards"]]


def _bring_in(store: Store, folder: Path, shards: Sequence[Shard]) -> None:
    """Workers read only the store, and an output may have been built with another."""
    listed = read_listing(folder)
    if listed:
        foreign = [shard for shard in shards if listed[shard.name].uri != store.uri(shard.digest)]
    else:
        foreign = [shard for shard in shards if not store.shares(folder / shard.name, shard.digest)]
    sound = held(store, [shard.digest for shard in foreign])
    for shard in (shard for shard in foreign if shard.digest not in sound):
        if listed:
            home = listed[shard.name].uri.rsplit("/", 4)[0]
            raise BuildError(f"the shards of {folder} are in another store; set VECTORARK_STORE={home}")
        store.adopt(folder / shard.name, shard.digest)
