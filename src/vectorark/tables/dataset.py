"""Read a finished dataset: a folder of Arrow IPC streams named `<split>-*.arrow`."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from vectorark.tables.errors import BuildError

SPLITS = ("train", "validation", "test")
_END_OF_STREAM = b"\xff\xff\xff\xff\0\0\0\0"


def read_split(folder: str | Path, split: str) -> pa.Table:
    """The split's rows, memory-mapped. A split that came out empty has the columns and no rows."""
    if split not in SPLITS:
        raise ValueError(f"no split is called {split!r}; use {', '.join(SPLITS)}")
    shards = _shards(folder)
    tables = [_read(shard) for shard in shards if shard.name.startswith(f"{split}-")]
    return pa.concat_tables(tables) if tables else _read(shards[0]).schema.empty_table()


def read_ledger(folder: str | Path, columns: Sequence[str] | None = None, filters: Any = None) -> pa.Table:
    """Every input's outcome. `columns` and `filters` are as in `pyarrow.parquet.read_table`."""
    names = list_files(folder, ".parquet")
    if not names:
        raise BuildError(f"{folder} holds no ledger; run `dvc repro render` or `dvc pull`")
    files = (pa.BufferReader(read_file(folder, name)) for name in names)
    return pa.concat_tables(pq.read_table(file, columns=columns, filters=filters) for file in files)


def list_files(folder: str | Path, suffix: str = ".arrow") -> list[str]:
    """The names of an output's data files, in order, whether it holds them or lists them in an object store."""
    return sorted(file.name for file in Path(folder).glob(f"*{suffix}"))


def read_file(folder: str | Path, name: str) -> pa.Buffer:
    """One of `list_files`, unchecked."""
    return pa.memory_map(str(Path(folder, name))).read_buffer()


def dataset_digest(folder: str | Path) -> str:
    """A SHA-256 of all the shards' names and bytes. The dataset card records the same value."""
    return digest_of_listing((shard.name, file_digest(shard)) for shard in _shards(folder))


def digest_of_listing(files: Iterable[tuple[str, str]]) -> str:
    """The SHA-256 of what `sha256sum` prints for these (name, digest) pairs, in order of name."""
    return hashlib.sha256("".join(f"{digest}  {name}\n" for name, digest in sorted(files)).encode()).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _shards(folder: str | Path) -> list[Path]:
    shards = sorted(Path(folder).glob("*.arrow"))
    if not shards:
        raise BuildError(f"{folder} holds no dataset; run `dvc repro render` or `dvc pull`")
    return shards


def _read(shard: Path) -> pa.Table:
    buffer = pa.memory_map(str(shard)).read_buffer()
    # pyarrow reads a stream that is cut between two batches without complaint.
    if buffer[-len(_END_OF_STREAM) :].to_pybytes() != _END_OF_STREAM:
        raise BuildError(f"{shard} is cut short; run `dvc repro render` or `dvc pull`")
    return pa.ipc.open_stream(buffer).read_all()
