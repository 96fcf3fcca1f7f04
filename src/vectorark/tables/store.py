"""Finished work, kept outside DVC's outputs: files named by their SHA-256, and records of what made them."""

import fcntl
import hashlib
import json
import os
import shutil
import socket
import sys
import uuid
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

import pyarrow as pa

from vectorark.tables.errors import BuildError

STATE = Path(".vectorark")
LAYOUT = "v1"
# Kinds of record that `gc` reads: the version with which each row function last ran, and each dataset's files.
LATEST, DATASETS = "latest", "datasets"
SOURCES = "sources"  # the kind that marks each source that has been ingested


class Damaged(BuildError):
    """A stored file is missing, or is not what its name says."""


class Stored(NamedTuple):
    digest: str
    size: int


def digest_of(value: Any) -> str:
    """The SHA-256 of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass(frozen=True)
class Store:
    """Every write is a rename, and every read checks the hash, so a crash leaves nothing that could mislead."""

    root: Path
    is_local: ClassVar[bool] = True

    @classmethod
    def of_project(cls) -> "Store":
        where = os.environ.get("VECTORARK_STORE", "").strip()
        scheme, is_url, rest = where.partition("://")
        if not is_url:
            return cls(Path(where or STATE / "store").expanduser().absolute() / LAYOUT)
        if scheme != "s3" or not rest.partition("/")[0]:
            raise BuildError(f"VECTORARK_STORE must be a folder or s3://BUCKET/PREFIX, not {where!r}")
        from vectorark.tables.bucket_store import BucketStore

        return BucketStore(Path(rest, LAYOUT))

    def locked(self) -> AbstractContextManager[None]:
        """One stage at a time: a stage outlives a killed `dvc` and could overlap the next run."""
        return self._flocked()

    @contextmanager
    def _flocked(self) -> Iterator[None]:
        self.root.mkdir(parents=True, exist_ok=True)
        with (self.root / "lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                print(f"waiting for another build that uses {self.root.parent}", file=sys.stderr)
                fcntl.flock(lock, fcntl.LOCK_EX)
            shutil.rmtree(self.scratch, ignore_errors=True)
            self.scratch.mkdir(exist_ok=True)
            yield

    @property
    def scratch(self) -> Path:
        """For one task's temporary files. Other tasks may not see it."""
        if not self.root.is_dir():
            remedy = "set VECTORARK_STORE to a folder that every node mounts, or to s3://BUCKET/PREFIX"
            raise BuildError(f"{socket.gethostname()} has no store at {self.root.parent}; {remedy}")
        return self.root / "scratch"

    def path(self, digest: str) -> Path:
        return self.root / "objects" / digest[:2] / digest

    def uri(self, digest: str) -> str:
        return self.path(digest).as_uri()

    def put(self, data: bytes | pa.Buffer) -> str:
        digest = hashlib.sha256(data).hexdigest()
        if not self.holds(digest):
            self._write(self.path(digest), data)
        return digest

    def put_file(self, draft: Path) -> str:
        """As `put`, for a file in `scratch`, which it may take away."""
        digest = file_digest(draft)
        if not self.holds(digest):
            _settle(draft, self.path(digest))
        return digest

    def get(self, digest: str) -> pa.Buffer:
        """The file, memory-mapped."""
        path = self.path(digest)
        with suppress(FileNotFoundError):
            data = pa.memory_map(str(path)).read_buffer()
            if hashlib.sha256(data).hexdigest() == digest:
                return data
            path.unlink()
        raise Damaged(f"{path} is missing or damaged; `dvc repro --force` makes it again")

    def holds(self, digest: str) -> bool:
        try:
            self.get(digest)
        except Damaged:
            return False
        return True

    def objects(self) -> Iterator[Stored]:
        for file in (self.root / "objects").glob("*/*"):
            status = file.stat()
            yield Stored(file.name, status.st_size)

    def delete(self, digest: str) -> None:
        """Lock the store first. A record whose file is gone is never used."""
        self.path(digest).unlink(missing_ok=True)

    def shares(self, file: Path, digest: str) -> bool:
        """Whether an output's file is a link to the store's."""
        return self.path(digest).exists() and self.path(digest).samefile(file)

    def adopt(self, file: Path, digest: str) -> None:
        """Take in an output that came by `dvc pull` or `dvc checkout`, so that workers need only the store."""
        self.delete(digest)
        _link(file, self.path(digest))

    def publish(self, folder: str | Path, files: Mapping[str, str], rows: Mapping[str, int]) -> None:
        """Make `folder` hold exactly these files, given as name and digest. `rows` counts them by digest."""
        shutil.rmtree(folder, ignore_errors=True)
        Path(folder).mkdir(parents=True)
        for name, digest in files.items():
            _link(self.path(digest), Path(folder, name))

    def remember(self, version: str, task: str, record: Any) -> None:
        self._write(self._record(version, task), json.dumps([digest_of(record), record]).encode())

    def recall(self, version: str, task: str) -> Any:
        """The record of a finished task, or None."""
        with suppress(FileNotFoundError, ValueError, TypeError):
            digest, record = json.loads(self._read(self._record(version, task)))
            if digest == digest_of(record):
                return record
        return None

    def history(self, version: str) -> list[Any]:
        """The records of all tasks that this version of a stage has finished, newest first."""
        files = sorted((self.root / "records" / version).glob("*.json"), key=lambda file: -file.stat().st_mtime_ns)
        return [record for file in files if (record := self.recall(version, file.stem))]

    def records(self) -> Iterator[tuple[str, str]]:
        """The version and task of every record."""
        return ((file.parent.name, file.stem) for file in (self.root / "records").glob("*/*.json"))

    def forget(self, version: str, task: str) -> None:
        self._record(version, task).unlink(missing_ok=True)

    def _record(self, version: str, task: str) -> Path:
        return self.root / "records" / version / f"{task}.json"

    def _read(self, path: Path) -> bytes:
        return path.read_bytes()

    def _write(self, path: Path, data: bytes | pa.Buffer) -> None:
        draft = self.scratch / uuid.uuid4().hex
        draft.write_bytes(data)
        _settle(draft, path)


def _settle(draft: Path, path: Path) -> None:
    draft.chmod(0o444)
    path.parent.mkdir(parents=True, exist_ok=True)
    draft.replace(path)


def _link(file: Path, link: Path) -> None:
    link.parent.mkdir(parents=True, exist_ok=True)
    try:
        link.hardlink_to(file)
    except OSError:  # the store is on another file system
        shutil.copyfile(file, link)
