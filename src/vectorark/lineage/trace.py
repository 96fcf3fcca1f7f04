"""Everything that is known about some rows: their origin, their outcome, their views and what was trained on them."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from vectorark.lineage.builds import DATASET, LEDGER, provenance_of, require_build
from vectorark.lineage.find import find_rows, keys_of, origin, place_of
from vectorark.lineage.holders import Holding, checkpoints_holding
from vectorark.lineage.reading import read_stream, rows_with
from vectorark.pipeline.identity import split_of
from vectorark.pipeline.provenance import Provenance
from vectorark.tables.dataset import list_files, read_ledger
from vectorark.tables.errors import BuildError
from vectorark.tables.history import Build
from vectorark.tables.store import digest_of

_ID = r"\b(?P<id>[0-9a-f]{16})\b"
_NEARLY = 5  # paths offered when none matches


def trace(build: Build, query: str, here: Path) -> dict[str, Any]:
    """The answer that `vectorark lineage --json` prints. Raises BuildError if no row matches."""
    provenance, ledger, found = _look_up(build, query, here)
    sources, rows = provenance.settings["sources"], found.to_pylist()
    holdings = checkpoints_holding({row["sha256"] for row in rows} - {None})
    copies, dataset = _copies(ledger, [row["id"] for row in rows]), _Dataset(build.open(DATASET))
    for row in rows:
        source, kept = sources[row["source"]], row["outcome"] == "kept"
        row["file"], row["member"] = origin(place_of(source), row["path"])
        row["credit"] = source["credit"]
        row["split"] = split_of(row["sha256"]) if kept else None
        row["views"] = list(dataset.views(row)) if kept else []
        row["copies"] = copies[row["id"]]
        row["checkpoints"] = [_checkpoint(one) for one in holdings if row["sha256"] in (one.hashes or ())]
    unread = [_checkpoint(one) for one in holdings if one.hashes is None]
    return {"query": query, "rows": rows, "unread_checkpoints": unread, "build": _made_by(build, provenance)}


def rejections(build: Build, query: str | None, here: Path) -> dict[str, Any]:
    """The ledger's lines for the rejected inputs among those that `query` names, or among all."""
    *_, found = _look_up(build, query, here)
    return {"query": query, "inputs": len(found), "rows": found.filter(found["reason"].is_valid()).to_pylist()}


def _look_up(build: Build, query: str | None, here: Path) -> tuple[Provenance, pa.Table, pa.Table]:
    """The build's provenance, its ledger, and the lines that `query` names."""
    require_build(build)
    provenance, ledger = provenance_of(build), read_ledger(build.open(LEDGER))
    if query is None:
        return provenance, ledger, ledger
    if not (query and (found := find_rows(ledger, provenance.settings["sources"], query, here))):
        raise BuildError(_not_found(build, ledger, query, here))
    return provenance, ledger, found


class _Dataset:
    """A split's files are in order of source and path, so only a few need be opened."""

    def __init__(self, folder: Path) -> None:
        self.names = list_files(folder)
        self.index: Callable[[str], list[dict[str, Any]]] = cache(partial(self._index, folder))

    def views(self, row: dict[str, Any]) -> Iterator[dict[str, Any]]:
        names = [name for name in self.names if name.startswith(f"{row['split']}-")]
        for name in names[bisect_left(names, _order(row), key=lambda name: _order(self.index(name)[-1])) :]:
            index = self.index(name)
            for place in range(bisect_left(index, _order(row), key=_order), len(index)):
                if _order(view := index[place]) > _order(row):
                    return
                if view["id"] == row["id"]:
                    yield {"file": f"{DATASET}/{name}", "row": place, "tier": view["tier"], **view["view"]}

    @staticmethod
    def _index(folder: Path, name: str) -> list[dict[str, Any]]:
        table = read_stream(folder, name)
        return list(table.select(["id", "source", "path", "tier", "view"]).to_pylist())


def _order(row: dict[str, Any]) -> tuple[str, str]:
    return row["source"], row["path"]


def _copies(ledger: pa.Table, ids: list[str]) -> dict[str, list[dict[str, str]]]:
    """By id, the rows that were rejected for being like that one."""
    rejected = ledger.filter(pc.match_substring(ledger["reason"], "duplicate"))
    matches = pc.struct_field(pc.extract_regex(rejected["detail"], _ID), "id")
    rows = rejected.select(["id", "source", "path", "reason"]).append_column("match", matches)
    copies = defaultdict(list)
    for row in rows_with(rows, "match", ids).to_pylist():
        copies[row.pop("match")].append(row)
    return copies


def _checkpoint(holding: Holding) -> dict[str, Any]:
    return {"path": holding.version.output, "revisions": holding.version.revisions}


def _made_by(build: Build, provenance: Provenance) -> dict[str, Any]:
    stages = {
        name: {"params": stage.params, "code": digest_of(stage.code), "tools": stage.tools, "files": stage.code}
        for name, stage in provenance.stages.items()
    }
    return {
        "revision": build.commit,
        "dataset": provenance.dataset,
        "vectorark": provenance.vectorark,
        "stages": stages,
    }


def _not_found(build: Build, ledger: pa.Table, query: str, here: Path) -> str:
    lines = [f"no input of the build in {build.name} has the id, hash, path or bytes of {query!r}"]
    if name := re.split(r"[/\\:]", query.encode(errors="replace").decode())[-1]:
        close = ledger.filter(pc.match_substring(ledger["path"], name, ignore_case=True))[:_NEARLY]
        lines += [f"did you mean {row['source']}:{row['path']}?" for row in close.to_pylist()]
    if sha256 := keys_of(query, here).get("sha256"):
        lines += [f"{one.version} was trained on it" for one in checkpoints_holding([sha256]) if one.hashes]
    return "\n  ".join(lines)
