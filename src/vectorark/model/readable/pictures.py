"""Pictures as Arrow shards, one set a split: the same files as the main dataset's, with a PNG in each row."""

from collections.abc import Iterable, Mapping
from itertools import islice
from pathlib import Path

import pyarrow as pa

from vectorark.kernels import Array
from vectorark.raster.png import decode_png, encode_png
from vectorark.tables.dataset import list_files, read_split
from vectorark.tables.errors import BuildError
from vectorark.tables.shards import FORMAT_METADATA, put_batch
from vectorark.tables.store import Store

_SCHEMA = pa.schema([("png", pa.binary())], FORMAT_METADATA)
_SHARD_ROWS = 4096


class Pictures:
    """One split, memory-mapped. Each picture is decoded when it is asked for, as (128, 128, 3) uint8 RGB."""

    def __init__(self, folder: str | Path, split: str) -> None:
        if not list_files(folder) or (table := read_split(folder, split)).schema != _SCHEMA:
            raise BuildError(
                f"{folder} holds no shards of pictures; `dvc repro pipelines/readable/dvc.yaml` makes them"
            )
        self.name, self._pngs = f"the {split} split of {folder}", table["png"]

    def __len__(self) -> int:
        return len(self._pngs)

    def __getitem__(self, row: int) -> Array:
        try:
            return decode_png(self._pngs[row].as_py())
        except ValueError:
            raise BuildError(f"row {row} of {self.name} is damaged; `dvc repro --force` makes it again") from None

    def required(self) -> "Pictures":
        if not len(self):
            raise BuildError(f"{self.name} has no pictures")
        return self


def write_pictures(folder: str | Path, splits: Mapping[str, Iterable[Array]]) -> None:
    store, files, rows = Store.of_project(), dict[str, str](), {}
    with store.locked():
        for split, pictures in splits.items():
            pngs = map(encode_png, pictures)
            while shard := list(islice(pngs, _SHARD_ROWS)):
                digest = put_batch(store, pa.record_batch([shard], _SCHEMA)).digest
                files[f"{split}-{len(files):05}-{digest[:16]}.arrow"], rows[digest] = digest, len(shard)
        store.publish(folder, files, rows)
