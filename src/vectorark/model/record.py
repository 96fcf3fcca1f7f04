"""What a checkpoint says about itself: what made it, and the rows that went into it. Reading these needs no torch."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, get_args

import pyarrow as pa
import pyarrow.parquet as pq

from vectorark.model.params import Target
from vectorark.raster.params import ViewParams
from vectorark.tables.dataset import digest_of_listing
from vectorark.tables.errors import BuildError
from vectorark.tables.store import file_digest

FORMAT_VERSION = 1
RECORD = "vectorark.json"
TRAINED = "trained.parquet"
TRAINED_SCHEMA = pa.schema(
    [("id", pa.string()), ("sha256", pa.string()), ("signature", pa.string()), ("fingerprint", pa.binary())],
    {"vectorark.format": str(FORMAT_VERSION)},
)


def read_record(folder: Path) -> dict[str, Any]:
    """What made the checkpoint: its data, parameters and parent."""
    if not (folder / RECORD).is_file():
        raise BuildError(f"{folder} holds no finished checkpoint ({RECORD} is missing); run `dvc repro train`")
    with reading(folder):
        record: dict[str, Any] = json.loads((folder / RECORD).read_bytes())
        if (version := record["format_version"]) > FORMAT_VERSION:
            raise BuildError(f"checkpoint format {version} is not known to this release; upgrade vectorark")
        record["view"] = {"tracer": "vtracer"} | record.get("view", {})  # releases that had no other did not name it
    return record


@contextmanager
def reading(folder: Path, *others: type[Exception]) -> Iterator[None]:
    """Whatever a cut or edited file raises becomes a `BuildError` that names the checkpoint."""
    signs: tuple[type[Exception], ...] = OSError, ValueError, KeyError, TypeError, *others
    try:
        yield
    except signs as error:
        raise BuildError(f"the checkpoint {folder} is damaged: {' '.join(str(error).split())}") from error


def target_of(record: dict[str, Any]) -> Target:
    """The text that the checkpoint writes."""
    target: Target = record.get("params", {}).get("target", "polygons")
    if target not in get_args(Target):
        raise BuildError(f"the checkpoint's target, {target!r}, is not known to this release; upgrade vectorark")
    return target


def read_view(folder: Path) -> ViewParams:
    """How the checkpoint's training outlines were drawn."""
    with reading(folder):
        return ViewParams(**read_record(folder)["view"])


def read_trained(folder: Path) -> pa.Table:
    """The keys of every row in the train split of the checkpoint or of an ancestor."""
    try:
        return pq.ParquetFile(folder / TRAINED).read()
    except (FileNotFoundError, pa.ArrowInvalid):
        raise BuildError(f"{folder} does not say what it was trained on: {TRAINED} is missing or damaged") from None


def write_trained(folder: Path, rows: pa.Table, parent: Path | None) -> None:
    names = TRAINED_SCHEMA.names
    tables = [rows.select(names), *([read_trained(parent)] if parent else [])]
    every = pa.concat_tables(table.cast(TRAINED_SCHEMA) for table in tables)
    distinct = every.group_by(names).aggregate([]).sort_by([(name, "ascending") for name in names])
    folder.mkdir(parents=True, exist_ok=True)
    pq.write_table(distinct.cast(TRAINED_SCHEMA).combine_chunks(), folder / TRAINED, use_dictionary=False)


def checkpoint_digest(folder: Path) -> str:
    """A SHA-256 of the names and bytes of all its files. A child's record names its parent by this."""
    read_record(folder)
    return folder_digest(folder)


def folder_digest(folder: Path) -> str:
    return digest_of_listing((file.name, file_digest(file)) for file in folder.iterdir() if file.is_file())
