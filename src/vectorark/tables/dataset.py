"""Read a finished dataset: a folder that holds, or lists in an object store, Arrow streams `<split>-*.arrow`."""

import hashlib
import re
import shutil
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from vectorark.tables import bucket
from vectorark.tables.errors import BuildError
from vectorark.tables.listing import LISTING, Listed, read_listing
from vectorark.tables.store import file_digest

SPLITS = ("train", "validation", "test")
_PUBLISHED = re.compile(r"[\w-]+-\d{5,}-[0-9a-f]{16}\.(arrow|parquet)")
_END_OF_STREAM = b"\xff\xff\xff\xff\0\0\0\0"


def read_split(folder: str | Path, split: str) -> pa.Table:
    """The split's rows, memory-mapped. A split that came out empty has the columns and no rows."""
    if split not in SPLITS:
        raise ValueError(f"no split is called {split!r}; use {', '.join(SPLITS)}")
    shards = _shards(folder)
    tables = [_read(folder, name) for name in shards if name.startswith(f"{split}-")]
    return pa.concat_tables(tables) if tables else _read(folder, shards[0]).schema.empty_table()


def read_ledger(folder: str | Path, columns: Sequence[str] | None = None, filters: Any = None) -> pa.Table:
    """Every input's outcome. `columns` and `filters` are as in `pyarrow.parquet.read_table`."""
    names = list_files(folder, ".parquet")
    if not names:
        raise BuildError(f"{folder} holds no ledger; run `dvc repro render` or `dvc pull`")
    files = (pa.BufferReader(read_file(folder, name)) for name in names)
    return pa.concat_tables(pq.read_table(file, columns=columns, filters=filters) for file in files)


def list_files(folder: str | Path, suffix: str = ".arrow") -> list[str]:
    """The names of an output's data files, in order, whether it holds them or lists them in an object store."""
    return sorted(name for name in read_listing(folder) or _names(folder) if name.endswith(suffix))


def read_file(folder: str | Path, name: str) -> pa.Buffer:
    """One of `list_files`, memory-mapped. One from an object store is checked, and lies in a nameless local file."""
    path = Path(folder, name)
    if path.exists() or name not in (listed := read_listing(folder)):
        return pa.memory_map(str(path)).read_buffer()
    with tempfile.NamedTemporaryFile() as copy:
        _fetch(listed[name], Path(copy.name))
        return pa.memory_map(copy.name).read_buffer()


def download(folder: str | Path, target: str | Path) -> str:
    """Make `target` the folder that a local store would have given, and return it for `datasets.load_dataset`.

    Files that are already there and sound are not fetched again, and those of earlier builds are removed.
    """
    if not (listed := read_listing(folder)):
        return str(folder)
    if Path(target).resolve().is_relative_to(Path(folder).resolve()):
        raise BuildError(f"{folder} is DVC's; download it to another folder")
    Path(target).mkdir(parents=True, exist_ok=True)
    for name in _names(target):
        if _PUBLISHED.fullmatch(name) and name not in listed:
            Path(target, name).unlink()
    for name, file in listed.items():
        path = Path(target, Path(name).name)
        if not (path.exists() and file_digest(path) == file.sha256):
            _fetch(file, path)
    for name in set(_names(folder)) - {LISTING}:
        shutil.copyfile(Path(folder, name), Path(target, name))
    return str(target)


def dataset_digest(folder: str | Path) -> str:
    """A SHA-256 of all the shards' names and bytes. The dataset card records the same value."""
    listed = read_listing(folder)
    return digest_of_listing(
        (name, listed[name].sha256 if listed else file_digest(Path(folder, name))) for name in _shards(folder)
    )


def digest_of_listing(files: Iterable[tuple[str, str]]) -> str:
    """The SHA-256 of what `sha256sum` prints for these (name, digest) pairs, in order of name."""
    return hashlib.sha256("".join(f"{digest}  {name}\n" for name, digest in sorted(files)).encode()).hexdigest()


def _shards(folder: str | Path) -> list[str]:
    shards = list_files(folder)
    if not shards:
        raise BuildError(f"{folder} holds no dataset; run `dvc repro render` or `dvc pull`")
    return shards


def _names(folder: str | Path) -> list[str]:
    return [file.name for file in Path(folder).glob("*")]


def _fetch(file: Listed, path: Path) -> None:
    with path.open("wb") as copy:
        bucket.download(file.uri, copy)
    if file_digest(path) != file.sha256:
        raise BuildError(f"{file.uri} is damaged; `dvc repro --force` makes it again")


def _read(folder: str | Path, name: str) -> pa.Table:
    shard, buffer = Path(folder, name), read_file(folder, name)
    # pyarrow reads a stream that is cut between two batches without complaint.
    if buffer[-len(_END_OF_STREAM) :].to_pybytes() != _END_OF_STREAM:
        raise BuildError(f"{shard} is cut short; run `dvc repro render` or `dvc pull`")
    return pa.ipc.open_stream(buffer).read_all()
