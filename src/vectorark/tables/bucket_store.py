"""The store in S3, under the same names as in a folder."""

import hashlib
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa

from vectorark.tables import bucket
from vectorark.tables.lease import leased
from vectorark.tables.listing import Listed, write_listing
from vectorark.tables.store import Damaged, Store, Stored


@dataclass(frozen=True)
class BucketStore(Store):
    """`root` is the bucket and the prefix."""

    is_local = False

    def locked(self) -> AbstractContextManager[None]:
        return leased(self._uri(self.root / "lock"))

    @property
    def scratch(self) -> Path:
        return Path(tempfile.gettempdir())

    def uri(self, digest: str) -> str:
        return self._uri(self.path(digest))

    def put(self, data: bytes | pa.Buffer) -> str:
        digest = hashlib.sha256(data).hexdigest()
        if not self.holds(digest):
            bucket.write(self.uri(digest), bytes(data), Metadata={"sha256": digest})
        return digest

    def put_file(self, draft: Path) -> str:
        return self.put(draft.read_bytes())

    def get(self, digest: str) -> pa.Buffer:
        with suppress(bucket.Absent):
            data, _ = bucket.read(self.uri(digest))
            if hashlib.sha256(data).hexdigest() == digest:
                return pa.py_buffer(data)
            self.delete(digest)
        raise Damaged(f"{self.uri(digest)} is missing or damaged; `dvc repro --force` makes it again")

    def holds(self, digest: str) -> bool:
        """The server guards an object's bytes, and to overwrite it drops our mark. So a marked one is not fetched."""
        try:
            return bucket.metadata(self.uri(digest)).get("sha256") == digest or super().holds(digest)
        except bucket.Absent:
            return False

    def objects(self) -> Iterator[Stored]:
        for name, found in bucket.listing(self._uri(self.root / "objects") + "/"):
            if not name.endswith("/"):
                yield Stored(name.rpartition("/")[2], found["Size"])

    def delete(self, digest: str) -> None:
        bucket.remove(self.uri(digest))

    def shares(self, file: Path, digest: str) -> bool:
        return False

    def adopt(self, file: Path, digest: str) -> None:
        self.put(file.read_bytes())

    def publish(self, folder: str | Path, files: Mapping[str, str], rows: Mapping[str, int]) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        Path(folder).mkdir(parents=True)
        write_listing(folder, {name: Listed(self.uri(digest), digest, rows[digest]) for name, digest in files.items()})

    def history(self, version: str) -> list[Any]:
        found = bucket.listing(self._uri(self.root / "records" / version) + "/")
        names = [name for name, _ in sorted(found, key=lambda item: item[1]["LastModified"], reverse=True)]
        records = bucket.overlapped(partial(self.recall, version), (name.removesuffix(".json") for name in names))
        return list(filter(None, records))

    def records(self) -> Iterator[tuple[str, str]]:
        for name, _ in bucket.listing(self._uri(self.root / "records") + "/"):
            if name.endswith(".json"):
                yield Path(name).parent.name, Path(name).stem

    def forget(self, version: str, task: str) -> None:
        bucket.remove(self._uri(self._record(version, task)))

    def _read(self, path: Path) -> bytes:
        try:
            return bucket.read(self._uri(path))[0]
        except bucket.Absent:
            raise FileNotFoundError(path) from None

    def _write(self, path: Path, data: bytes | pa.Buffer) -> None:
        bucket.write(self._uri(path), bytes(data))

    def _uri(self, path: Path) -> str:
        return f"{bucket.SCHEME}{path}"
