"""Read a build's files as they are. The store's own readers would delete a damaged file, or link in a missing one."""

from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from vectorark.tables.dataset import list_files, read_file
from vectorark.tables.errors import BuildError
from vectorark.tables.shards import Shard, read_manifest


def read_stream(folder: str | Path, name: str) -> pa.Table:
    """Checked so far that using it is safe."""
    try:
        table = pa.ipc.open_stream(read_file(folder, name)).read_all()
        table.validate(full=True)
        _ = table.schema.names
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise BuildError(f"{folder}/{name} cannot be read: {error}") from None
    return table


def shards_of(folders: Iterable[str | Path]) -> list[tuple[Path, Shard]]:
    return [(Path(folder), shard) for folder in folders for shard in read_manifest(folder)]


def dataset_files(folder: str | Path) -> Iterator[tuple[str, pa.Table]]:
    """Each file's split and rows."""
    return ((name.partition("-")[0], read_stream(folder, name)) for name in list_files(folder))


def rows_with(table: pa.Table, column: str, values: Collection[str]) -> pa.Table:
    return table.filter(pc.is_in(table[column], pa.array(values, pa.string())))
