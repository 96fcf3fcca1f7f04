"""What the store holds that no revision, checkpoint or unfinished build needs."""

import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from vectorark.lineage.holders import checkpoints
from vectorark.model.record import read_record
from vectorark.tables.errors import BuildError
from vectorark.tables.history import Build, cached, is_shallow, listing, revisions, workspace
from vectorark.tables.listing import LISTING
from vectorark.tables.seed import SEEN, TASKS
from vectorark.tables.store import DATASETS, LATEST, Store, Stored, digest_of

_DATA = "data"
_PREFIX = 16  # digits of a digest that every file's name has


@dataclass
class Needs:
    """What one or more projects refer to."""

    prefixes: set[str] = field(default_factory=set)  # of objects' digests
    records: set[tuple[str, str]] = field(default_factory=set)
    datasets: set[str] = field(default_factory=set)  # that checkpoints were trained on
    unread: list[str] = field(default_factory=list)  # outputs that are not here, and so may refer to anything

    def add_project(self) -> None:
        """The one in the working folder: its outputs, its dvc.lock, and those of every git revision."""
        for folder in {file.parent for file in Path(_DATA).rglob("*")}:
            with suppress(ValueError):  # being written, or damaged; dvc.lock names the last whole one
                self._add_output({file.name: file for file in folder.iterdir()})
        for md5, name in _recorded([workspace(), *revisions()]).items():
            try:
                self._add_output({file: cached(digest) for file, digest in listing(md5).items()})
            except (FileNotFoundError, ValueError):
                self.unread.append(name)
        if is_shallow():
            self.unread.append("the older revisions of this shallow clone (run `git fetch --unshallow` first)")
        for checkpoint in checkpoints():
            if checkpoint.files:
                self.datasets.add(read_record(checkpoint.files)["data_digest"])
            else:
                self.unread.append(str(checkpoint))

    def add(self, digests: Iterable[str]) -> None:
        self.prefixes.update(digest[:_PREFIX] for digest in digests)

    def has(self, digests: Iterable[str]) -> bool:
        return all(digest[:_PREFIX] in self.prefixes for digest in digests)

    def _add_output(self, files: dict[str, Path]) -> None:
        names = json.loads(files[LISTING].read_bytes())["files"] if LISTING in files else files
        self.add(name.rpartition("-")[2] for name in names)
        if TASKS in files:
            content = json.loads(files[TASKS].read_bytes())
            self.records |= {(SEEN, digest_of(content)), *((version, key) for version, key, _ in content["tasks"])}
            self.add(digest for *_, record in content["tasks"] for digest in _objects(record))


class Garbage(NamedTuple):
    objects: list[Stored]
    records: list[tuple[str, str]]
    kept: int  # objects


def find_garbage(store: Store, needs: Needs) -> Garbage:
    """Lock the store first, and only then gather `needs`."""
    records = {name: store.recall(*name) for name in store.records()}
    for digest in needs.datasets:
        needs.add(records.get((DATASETS, digest)) or ())
    # A stage that was killed, or failed, has finished some shards that no output lists yet.
    latest = {version for (kind, _), version in records.items() if kind == LATEST}
    for name, record in records.items():
        if name[0] in latest and record and needs.has(record["inputs"]):
            needs.records.add(name)
            needs.add(_objects(record))
    objects = list(store.objects())
    unneeded = sorted(stored for stored in objects if not needs.has([stored.digest]))
    stale = sorted(name for name, record in records.items() if not _is_needed(name, record, needs))
    return Garbage(unneeded, stale, len(objects) - len(unneeded))


def delete_garbage(store: Store, garbage: Garbage) -> None:
    for name in garbage.records:
        store.forget(*name)
    for stored in garbage.objects:
        store.delete(stored.digest)


def _is_needed(name: tuple[str, str], record: Any, needs: Needs) -> bool:
    if record is None or name[0] == SEEN or (isinstance(record, dict) and "inputs" in record):
        return name in needs.records
    return needs.has(_objects(record))


def _objects(record: Any) -> Iterator[str]:
    """Those that a record names: a task's, a published part's, an archive's or a dataset's."""
    if isinstance(record, list):
        yield from (entry["digest"] if isinstance(entry, dict) else entry for entry in record)
    elif isinstance(record, dict):
        yield from (*record.get("inputs", ()), *record.get("files", {}).values())
        yield from [record["output"]["digest"]] if "output" in record else []


def _recorded(builds: Iterable[Build]) -> dict[str, str]:
    """By DVC's hash, a name for each folder of data."""
    folders: dict[str, str] = {}
    for build in builds:
        with suppress(BuildError):  # a lock that DVC could not read either
            for output, md5 in build.outputs.items():
                if md5.endswith(".dir") and Path(output).is_relative_to(_DATA):
                    folders.setdefault(md5, f"{output} of {build.name}")
    return folders
