"""The rows that differ between two builds, and why."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from vectorark.lineage.builds import DATASET, LEDGER, provenance_of, require_build, row_outputs
from vectorark.lineage.causes import parameter_changes, recipe_changes
from vectorark.lineage.reading import read_stream, rows_with
from vectorark.rejection import Reason
from vectorark.tables.bucket import Absent
from vectorark.tables.dataset import list_files, read_ledger
from vectorark.tables.history import Build, NotFetched
from vectorark.tables.shards import IDENTITY, VERDICT

KINDS = ("added", "removed", "changed", "rejected")
Row = dict[str, Any]

_BY_ANOTHER_ROW = (Reason.DUPLICATE, Reason.NEAR_DUPLICATE)
_COLUMNS = [*IDENTITY, *VERDICT]


class Change(NamedTuple):
    kind: str  # "rejected" is for an input that is in neither dataset, and whose line in the ledger has changed
    id: str
    source: str
    path: str
    why: list[str]


class Comparison:
    def __init__(self, old: Build, new: Build) -> None:
        for build in (old, new):
            require_build(build)
        self.builds = old, new
        ledgers = [read_ledger(build.open(LEDGER), _COLUMNS) for build in self.builds]
        self.old, self.new = provenance_of(old), provenance_of(new)
        self.stages = list({**self.new.stages, **self.old.stages})
        self.stages.sort(key=lambda name: name == next(reversed(self.new.stages)))
        self.recipes = {
            name: recipe_changes(self.old.stages.get(name), self.new.stages.get(name), name) for name in self.stages
        }
        self.redrawn, self.purged = _differing_rows([build.open(DATASET) for build in self.builds])
        self.touched = {self.stages[-1]: self.redrawn} | dict(self._touched())
        ids = self.redrawn | _differing_lines(*ledgers)
        self.before, self.after = (
            {row["id"]: row for row in rows_with(ledger, "id", ids).to_pylist()} for ledger in ledgers
        )
        self.gone = {row["sha256"]: row for name, row in self.before.items() if name not in self.after}
        self.come = {row["sha256"]: row for name, row in self.after.items() if name not in self.before}

    def changes(self) -> list[Change]:
        changes = []
        for name, row in (self.before | self.after).items():
            old, new = self.before.get(name), self.after.get(name)
            was, now = (bool(side and not side["reason"]) for side in (old, new))
            kind = "changed" if was and now else "added" if now else "removed" if was else "rejected"
            why = [*self._why(old, new), *_verdict(old, new)] or ["the same recipe gave other bytes; audit both builds"]
            changes.append(Change(kind, name, row["source"], row["path"], list(dict.fromkeys(why))))
        return sorted(changes, key=lambda change: (KINDS.index(change.kind), change.source, change.path, change.id))

    def _touched(self) -> Iterator[tuple[str, set[str]]]:
        """For each stage whose recipe has changed and whose outputs are here, the rows for which it wrote otherwise."""
        old, new = row_outputs(self.old), row_outputs(self.new)
        for name in self.stages[1:]:
            if self.recipes[name] and old.get(name) and new.get(name):
                with suppress(NotFetched):
                    folders = self.builds[0].open(old[name][0]), self.builds[1].open(new[name][0])
                    rows, purged = _differing_rows(folders)
                    yield from [] if purged else [(name, rows)]

    def _why(self, old: Row | None, new: Row | None) -> Iterator[str]:
        if old is None or new is None:
            yield self._arrival(new) if new else self._departure(old or {})
            return
        if old["sha256"] != new["sha256"]:
            yield "file edited"
            return
        sources = self.old.settings["sources"], self.new.settings["sources"]
        reasons = {old["reason"], new["reason"]}
        if old["licence"] != new["licence"]:
            yield f"licence: {old['licence']} -> {new['licence']}"
        if Reason.BENCHMARK in reasons:
            flags = ({f"sources.{new['source']}.benchmark": side[new["source"]]["benchmark"]} for side in sources)
            yield from parameter_changes(*flags)
        orders = [[name for name in side if all(name in other for other in sources)] for side in sources]
        if Reason.DUPLICATE in reasons and orders[0] != orders[1]:
            yield "parameter sources: reordered"
        yield from self._recipes(old, new)

    def _recipes(self, old: Row, new: Row) -> Iterator[str]:
        """Of the stages that the row reached in both builds, those that wrote something else for it."""
        if Reason.TAKEN_DOWN in (old["reason"], new["reason"]):
            return
        for name in self.stages:
            rejects = name in (old["stage"], new["stage"])
            if rejects or (name != self.stages[0] and new["id"] in self.touched.get(name, [new["id"]])):
                yield from self.recipes[name]
            if rejects:
                return

    def _arrival(self, row: Row) -> str:
        if row["sha256"] and (twin := self.gone.get(row["sha256"])):
            return f"file moved from {twin['source']}:{twin['path']}"
        return "new file" if row["source"] in self.old.settings["sources"] else "new source"

    def _departure(self, row: Row) -> str:
        if row["sha256"] and (twin := self.come.get(row["sha256"])):
            return f"file moved to {twin['source']}:{twin['path']}"
        return "file removed" if row["source"] in self.new.settings["sources"] else "source removed"


def _verdict(old: Row | None, new: Row | None) -> Iterator[str]:
    if new and new["reason"]:
        fresh = new["reason"] in _BY_ANOTHER_ROW and not (old and old["reason"] == new["reason"])
        yield f"{'new' if fresh else 'rejected as'} {new['reason']}: {new['detail']}"
    elif new and old and old["reason"]:
        yield f"no longer {old['reason']}: {old['detail']}"


def _differing_lines(old: pa.Table, new: pa.Table) -> set[str]:
    both = pa.concat_tables([old, new]).group_by(_COLUMNS).aggregate([([], "count_all")])
    return set(both["id"].filter(pc.equal(both["count_all"], 1)).to_pylist())


def _differing_rows(folders: Sequence[Path]) -> tuple[set[str], list[str]]:
    """The rows that both folders hold, and hold otherwise; and the files that have left the object store.

    A file's name ends in its hash, so those that the folders share are not read.
    """
    files = [{name.rpartition("-")[2]: name for name in list_files(folder)} for folder in folders]
    shared, purged = files[0].keys() & files[1].keys(), []
    old, new = sides = dict[str, bytes](), dict[str, bytes]()
    for folder, names, hashes in zip(folders, files, sides, strict=True):
        for name in (name for key, name in names.items() if key not in shared):
            try:
                hashes |= _row_hashes(read_stream(folder, name))
            except Absent:
                purged.append(name)
    return {name for name in old.keys() & new.keys() if old[name] != new[name]}, purged


def _row_hashes(table: pa.Table) -> dict[str, bytes]:
    """By id, of all a row's views and all but its identity."""
    hashes = defaultdict[str, bytes](bytes)
    for row in (row for batch in table.to_batches(256) for row in batch.to_pylist()):
        digest = hashlib.sha256(hashes[row["id"]])
        for value in (value for column, value in row.items() if column not in IDENTITY):
            digest.update(value if isinstance(value, bytes) else repr(value).encode())
        hashes[row["id"]] = digest.digest()[:16]
    return hashes
