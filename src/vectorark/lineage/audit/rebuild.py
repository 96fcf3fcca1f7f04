"""Build some rows again from their original bytes, with the project's own commands, in a folder and store apart."""

import hashlib
import heapq
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from itertools import filterfalse, groupby
from operator import itemgetter
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from ruamel.yaml import YAML

from vectorark.lineage.builds import DATASET, LEDGER, row_outputs
from vectorark.lineage.reading import dataset_files, read_stream, rows_with, shards_of
from vectorark.pipeline.provenance import PROVENANCE, Provenance
from vectorark.rejection import Reason
from vectorark.settings import load_settings
from vectorark.tables.dataset import read_ledger
from vectorark.tables.errors import BuildError
from vectorark.tables.history import LOCK, Build
from vectorark.tables.shards import IDENTITY, VERDICT, cut, put_shard, write_output
from vectorark.tables.store import LAYOUT, STATE, Store

# These verdicts come from other rows or from the machine, so a sample cannot repeat them.
_UNREPEATABLE = (Reason.DUPLICATE, Reason.NEAR_DUPLICATE, Reason.CRASHED, Reason.TIMED_OUT, Reason.OUT_OF_MEMORY)
_SHARD_ROWS = 64
_ONLY_THE_PAGE = re.compile(r"[\w/. ]+ stages/report\.py")  # it writes no row, and takes as long as a stage
_NOT_SHARED = (".git", ".dvc", STATE, LOCK, "params.yaml", "quarantine", PROVENANCE)


def choose(ledger: pa.Table, size: int, seed: int, first: str) -> set[str]:
    """The ids of `size` rows, rejected ones too, and of a kept row from each source. The seed alone decides."""

    def lowest(rows: pa.Table, count: int) -> list[str]:
        return heapq.nsmallest(
            count, rows["id"].to_pylist(), lambda name: hashlib.sha256(f"{seed} {name}".encode()).digest()
        )

    kept = ledger.filter(ledger["reason"].is_null())
    sources = pc.unique(kept["source"])
    eligible = (
        ~pc.field("reason").isin(_UNREPEATABLE) & ~pc.field("stage").isin([first]) & pc.field("source").isin(sources)
    )
    each = (lowest(kept.filter(pc.equal(kept["source"], source)), 1)[0] for source in sources)
    return {*lowest(ledger.filter(eligible), size), *each}


def rebuild(build: Build, provenance: Provenance, ids: Collection[str]) -> dict[str, str]:
    """By id, for each row that does not come out the same, where it first differs."""
    (_, ingested), *later = row_outputs(provenance).items()
    stages = {name: build.stages[name] for name in list(provenance.stages)[1:]}
    outputs = [*ingested, *(out["path"] for stage in stages.values() for out in stage["outs"])]
    if outside := [output for output in outputs if Path(output).is_absolute() or ".." in Path(output).parts]:
        raise BuildError(f"a rebuild would overwrite {outside[0]}, which lies outside the project")
    with tempfile.TemporaryDirectory(prefix="vectorark-audit-") as scratch:
        twin = Path(scratch)
        _mirror(Path(), twin, [Path(name) for name in (*_NOT_SHARED, *outputs)])
        if Path("quarantine").is_dir():
            shutil.copytree("quarantine", twin / "quarantine")
        YAML().dump(provenance.settings | {"engine": load_settings().engine.model_dump()}, twin / "params.yaml")
        _plant(twin, ingested, ids)
        for name, stage in stages.items():
            _run(twin, name, stage["cmd"])
        folders = [folders[0] for _, folders in later]
        built, again = (_contents(top, folders, ids) for top in (Path(), twin))
    differences = ((name, _first_difference(built[name], again[name])) for name in sorted(ids))
    return {name: difference for name, difference in differences if difference}


def _mirror(folder: Path, twin: Path, apart: list[Path]) -> None:
    """Link to all that a stage may read, and to nothing that it writes."""
    for entry in set(folder.iterdir()).difference(apart):
        if any(path.is_relative_to(entry) for path in apart):
            (twin / entry).mkdir()
            _mirror(entry, twin, apart)
        else:
            (twin / entry).symlink_to(entry.absolute())


def _plant(twin: Path, folders: list[str], ids: Collection[str]) -> None:
    """Write what ingest would, had the sources held only these rows."""
    store = Store(twin / STATE / "store" / LAYOUT)
    with store.locked():
        for folder in folders:
            tables = [rows_with(read_stream(folder, shard.name), "id", ids) for _, shard in shards_of([folder])]
            rows = [tuple(row.values()) for table in tables for row in table.to_pylist()]
            payload = list(tables[0].schema)[len(IDENTITY + VERDICT) :] if tables else []
            shards = [put_shard(store, run, payload) for run in cut(rows, _SHARD_ROWS, itemgetter(0))]
            write_output(store, twin / folder, shards)


def _run(twin: Path, name: str, commands: str | list[str]) -> None:
    private = ("RAY_ADDRESS", "VECTORARK_STORE", "DVC_STAGE", "DVC_ROOT", "PWD")
    environment = {key: value for key, value in os.environ.items() if key not in private} | {"VIRTUAL_ENV": sys.prefix}
    for command in filterfalse(_ONLY_THE_PAGE.fullmatch, [commands] if isinstance(commands, str) else commands):
        done = subprocess.run(
            command, shell=True, cwd=twin, env=environment, capture_output=True, stdin=subprocess.DEVNULL
        )
        if done.returncode:
            last_line = done.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise BuildError(f"{name} failed on the sample: {last_line}")


def _contents(top: Path, folders: list[str], ids: Collection[str]) -> dict[str, dict[str, str]]:
    """By id, and by output and column in the stages' order, a hash of the row's values."""
    contents: dict[str, dict[str, str]] = defaultdict(dict)
    for output, tables in _tables(top, folders):
        rows = (row for table in tables for row in rows_with(table, "id", ids).to_pylist())
        for name, own in groupby(sorted(rows, key=itemgetter("id")), itemgetter("id")):
            views = list(own)
            contents[name] |= {f"{key} in {output}": _hash([view.get(key) for view in views]) for key in views[0]}
    return contents


def _tables(top: Path, folders: list[str]) -> Iterator[tuple[str, Iterable[pa.Table]]]:
    for folder in folders:
        yield folder, (read_stream(place, shard.name) for place, shard in shards_of([top / folder]))
    yield LEDGER, [read_ledger(top / LEDGER)]
    files = dataset_files(top / DATASET)
    yield DATASET, (table.append_column("split", pa.repeat(split, len(table))) for split, table in files)


def _hash(values: list[Any]) -> str:
    """Of the repr, which tells -0.0 from 0.0 where == does not."""
    return hashlib.sha256(repr(values).encode()).hexdigest()


def _first_difference(built: dict[str, str], again: dict[str, str]) -> str | None:
    return next((place for place in built | again if built.get(place) != again.get(place)), None)
