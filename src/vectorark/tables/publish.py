"""Gather the last stage's shards into the dataset's files, one set a split, and the ledger's."""

import tempfile
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from vectorark.tables.cluster import held, run_tasks
from vectorark.tables.dataset import SPLITS
from vectorark.tables.shards import FORMAT_METADATA, IDENTITY, VERDICT, Shard, cut, get_columns
from vectorark.tables.store import Store, digest_of

_SHARDS_PER_FILE = 4
_RAY_FROM_FILES = 200
_IMAGE_FEATURE = {"huggingface": '{"info": {"features": {"image": {"_type": "Image"}}}}'}


class Published(NamedTuple):
    files: dict[str, dict[str, str]]  # by split: each file's name and digest
    rows: dict[str, Counter[str]]  # by split and tier


def publish(store: Store, version: str, outputs: Sequence[Sequence[Shard]], dataset: Path, ledger: Path) -> Published:
    """Between them, `outputs` hold the columns `split`, `tier` and `views`, a list of the dataset's rows."""
    groups = [
        [[shard.digest for shard in versions] for versions in run]
        for _, source in groupby(zip(*outputs, strict=True), lambda versions: versions[0].source)
        for run in cut(source, _SHARDS_PER_FILE, lambda versions: versions[0].first, lambda versions: versions[-1].size)
    ]
    version = f"{version}-published"
    parts = _recall(store, version, groups)
    todo = [index for index, part in enumerate(parts) if part is None]
    tasks = [groups[index] for index in todo]
    for place, part in run_tasks(partial(_gather, store, version), tasks, busy=len(todo) >= _RAY_FROM_FILES):
        parts[todo[place]] = part

    files = {split: _named(parts, split, "arrow") for split in SPLITS}
    lengths = {digest: part["lengths"][kind] for part in parts for kind, digest in part["files"].items()}
    store.publish(dataset, {name: digest for split in SPLITS for name, digest in files[split].items()}, lengths)
    store.publish(ledger, _named(parts, "ledger", "parquet"), lengths)
    rows = {split: sum((Counter(part["rows"].get(split)) for part in parts), Counter[str]()) for split in SPLITS}
    return Published(files, rows)


def _named(parts: Sequence[Any], kind: str, suffix: str) -> dict[str, str]:
    """The names sort as the rows do, and a file's name changes if it does, or `datasets` would serve stale rows.

    DVC hashes a renamed file again, so each source's files are numbered apart, unless its name gets in the way.
    """
    own = [part for part in parts if kind in part["files"]]
    sources = groupby(part["source"] for part in own)
    places = [f"{source}-{index:05}" for source, run in sources for index, _ in enumerate(run)]
    if not "".join(places).isascii() or any(
        later.startswith(place) or later < place for place, later in pairwise(places)
    ):
        places = [f"{index:05}" for index in range(len(own))]
    digests = (part["files"][kind] for part in own)
    return {f"{kind}-{place}-{digest[:16]}.{suffix}": digest for place, digest in zip(places, digests, strict=True)}


def _recall(store: Store, version: str, groups: Sequence[list[list[str]]]) -> list[Any]:
    parts = [store.recall(version, digest_of(group)) for group in groups]
    sound = held(store, [digest for part in parts if part for digest in part["files"].values()])
    return [part if part and sound.issuperset(part["files"].values()) else None for part in parts]


class _Drafts:
    """A file for each split. They grow on disk, so that only one shard at a time is in memory."""

    def __init__(self, folder: Path, opened: ExitStack) -> None:
        self.folder, self.opened = folder, opened
        self.writers: dict[str, pa.ipc.RecordBatchStreamWriter] = {}
        self.tiers = defaultdict[str, Counter[str]](Counter)
        self.verdicts: list[dict[str, pa.Array]] = []

    def add(self, columns: dict[str, pa.Array]) -> None:
        self.verdicts.append({name: pa.concat_arrays([columns[name]]) for name in IDENTITY + VERDICT})  # copies
        for split in SPLITS:
            if len(batch := _views(columns, split)):
                if split not in self.writers:
                    file = self.opened.enter_context((self.folder / split).open("wb"))
                    self.writers[split] = self.opened.enter_context(pa.ipc.new_stream(file, batch.schema))
                self.writers[split].write_batch(batch)
                self.tiers[split].update(batch["tier"].to_pylist())


def _gather(store: Store, version: str, group: list[list[str]]) -> Any:
    with tempfile.TemporaryDirectory(dir=store.scratch) as folder:
        with ExitStack() as opened:
            drafts = _Drafts(Path(folder), opened)
            for digests in group:
                drafts.add(get_columns(store, digests))
        files = {split: store.put_file(Path(folder, split)) for split in drafts.tiers}
    lengths = {split: tiers.total() for split, tiers in drafts.tiers.items()}
    part = {
        "source": drafts.verdicts[0]["source"][0].as_py(),
        "files": {"ledger": store.put(_ledger(drafts.verdicts)), **files},
        "lengths": {"ledger": sum(len(columns["id"]) for columns in drafts.verdicts), **lengths},
        "rows": dict(drafts.tiers),
    }
    store.remember(version, digest_of(group), part)
    return part


def _views(columns: dict[str, pa.Array], split: str) -> pa.RecordBatch:
    rows = pa.record_batch({name: columns[name] for name in (*IDENTITY, "tier", "views")})
    rows = rows.filter(pc.and_(pc.is_null(columns["reason"]), pc.equal(columns["split"], split)))
    views, owners = (
        pc.list_flatten(rows["views"]),
        rows.drop_columns("views").take(pc.list_parent_indices(rows["views"])),
    )
    names = [*owners.schema.names, *views.type.names]
    return pa.record_batch([*owners.columns, *views.flatten()], names, metadata=FORMAT_METADATA | _IMAGE_FEATURE)


def _ledger(shards: Sequence[dict[str, pa.Array]]) -> pa.Buffer:
    columns = {name: pa.concat_arrays([shard[name] for shard in shards]) for name in IDENTITY + VERDICT}
    outcome = pc.if_else(pc.is_null(columns["reason"]), "kept", "rejected")
    sink = pa.BufferOutputStream()
    pq.write_table(pa.table(columns, metadata=FORMAT_METADATA).add_column(len(IDENTITY), "outcome", outcome), sink)
    return sink.getvalue()
