"""Teach the store what the outputs in the workspace already hold, so that a build after `dvc pull` is incremental.

Beside its shards, a stage writes the store's records of its tasks. A task's result that is in no output as it stands
is put together again from those that are, and counts only if its hash is the recorded one.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from vectorark.tables.dataset import list_files, read_file
from vectorark.tables.errors import BuildError
from vectorark.tables.shards import FORMAT, IDENTITY, MANIFEST, VERDICT, get_columns, put_shard, read_output, rows_of
from vectorark.tables.store import SOURCES, Damaged, Store, digest_of

TASKS = "tasks.json"
SEEN = "seeded"
# Seeding only saves time. A stage that needs a damaged or half-pulled output says so itself.
_UNUSABLE = (BuildError, FileNotFoundError, ValueError, KeyError)


def write_tasks(store: Store, folder: str | Path, stage: str, tasks: Sequence[Any]) -> None:
    """Each task is its version, its key and its record."""
    content = {"format": FORMAT, "stage": stage, "tasks": tasks, "digest": digest_of([stage, tasks])}
    Path(folder).mkdir(parents=True, exist_ok=True)
    Path(folder, TASKS).unlink(missing_ok=True)
    Path(folder, TASKS).write_text(json.dumps(content, sort_keys=True) + "\n")
    store.remember(SEEN, digest_of(content), True)


def unseen(store: Store, data: Path) -> dict[Path, Any]:
    """The outputs in `data` that were built with another store."""
    found = {}
    for file in sorted(data.glob(f"*/{TASKS}")):
        with suppress(ValueError, KeyError, TypeError):
            content = json.loads(file.read_bytes())
            sound = content["format"] <= FORMAT and content["digest"] == digest_of([content["stage"], content["tasks"]])
            if sound and not store.recall(SEEN, digest_of(content)):
                found[file.parent] = content
    return found


def seed_store(store: Store, data: Path) -> None:
    """Lock the store first."""
    if not (outputs := unseen(store, data)):
        return
    for manifest in (*data.glob(f"*/{MANIFEST}"), *data.glob(f"*/*/{MANIFEST}")):
        with suppress(*_UNUSABLE):
            for source in {shard.source for shard in read_output(store, manifest.parent)}:
                store.remember(SOURCES, source, True)
    for folder, content in outputs.items():
        with suppress(*_UNUSABLE):
            results = [record["output"] for _, _, record in content["tasks"]]
            if (folder / MANIFEST).exists():
                _undo_global_steps(store, folder, content["stage"], {result["digest"] for result in results})
            else:
                _undo_publishing(store, data / "dataset", data / "ledger", [result["rows"] for result in results])
            for version, key, record in content["tasks"]:
                store.remember(version, key, record)
            store.remember(SEEN, digest_of(content), True)


def _undo_global_steps(store: Store, folder: Path, stage: str, results: set[str]) -> None:
    """A row that its function rejected has no payload. One that a step over all rows rejected later keeps it."""
    for shard in read_output(store, folder):
        if shard.digest not in results:
            columns = get_columns(store, [shard.digest])
            payload = [name for name in columns if name not in IDENTITY + VERDICT]
            rows = []
            for identity, verdict, values in zip(
                *(rows_of(columns, names) for names in (IDENTITY, VERDICT, payload)), strict=True
            ):
                overruled = verdict[0] == stage and any(value is not None for value in values)
                rows.append(identity + ((None,) * len(VERDICT) if overruled else verdict) + values)
            put_shard(store, rows, [pa.field(name, columns[name].type) for name in payload])


def _undo_publishing(store: Store, dataset: Path, ledger: Path, lengths: Sequence[int]) -> None:
    """The ledger has the last stage's rows in order, and the dataset a batch of views for each shard and split."""
    batches = {
        batch["id"][0].as_py(): batch
        for name in list_files(dataset)
        for batch in pa.ipc.open_stream(_checked(dataset, name))
    }
    entries = _entries(ledger)
    for length in lengths:
        rows, views = list(islice(entries, length)), defaultdict(list)
        if len(rows) < length or not batches:
            raise BuildError(f"{dataset} or {ledger} is incomplete")
        schema = next(iter(batches.values())).schema
        view = pa.struct(list(schema)[schema.get_field_index("tier") + 1 :])
        for batch in (batches[row[0]] for row in rows if row[0] in batches):
            for owner, values in zip(batch["id"].to_pylist(), batch.select(view.names).to_pylist(), strict=True):
                views[owner].append(values)
        put_shard(store, [(*row, views.get(row[0])) for row in rows], [pa.field("views", pa.list_(view))])


def _entries(ledger: Path) -> Iterator[tuple[Any, ...]]:
    for name in list_files(ledger, ".parquet"):
        table = pq.read_table(pa.BufferReader(_checked(ledger, name)))
        yield from rows_of({column: table[column] for column in table.schema.names}, IDENTITY + VERDICT)


def _checked(folder: Path, name: str) -> pa.Buffer:
    """Its name ends with the start of its hash. Arrow trusts a stream's offsets, so a damaged one could crash it."""
    data = read_file(folder, name)
    if not hashlib.sha256(data).hexdigest().startswith(Path(name).stem.rpartition("-")[2]):
        raise Damaged(f"{folder / name} is damaged")
    return data
