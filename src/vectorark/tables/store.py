"""Finished work, kept outside DVC's outputs: files named by their SHA-256, and records of what made them."""

import fcntl
import hashlib
import json
import os
import shutil
import sys
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Self

import pyarrow as pa

from vectorark.tables.errors import BuildError

STATE = Path(".vectorark")
LAYOUT = "v1"


class Damaged(BuildError):
    """A stored file is missing, or is not what its name says."""


class Stored(NamedTuple):
    digest: str
    size: int
    written: float  # seconds since the epoch


def digest_of(value: Any) -> str:
    """The SHA-256 of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class Store:
    """Every write is a rename, and every read checks the hash, so a crash leaves nothing that could mislead."""

    root: Path

    @classmethod
    def of_project(cls) -> Self:
        return cls(Path(os.environ.get("VECTORARK_STORE") or STATE / "store").absolute() / LAYOUT)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """One stage at a time: a stage outlives a killed `dvc` and could overlap the next run."""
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
        return self.root / "scratch"

    def path(self, digest: str) -> Path:
        return self.root / "objects" / digest[:2] / digest

    def put(self, data: bytes | pa.Buffer) -> str:
        digest = hashlib.sha256(data).hexdigest()
        if not self.holds(digest):
            self._write(self.path(digest), data)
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
            yield Stored(file.name, status.st_size, status.st_mtime)

    def delete(self, digest: str) -> None:
        """Lock the store first. A record whose file is gone is never used."""
        self.path(digest).unlink(missing_ok=True)

    def adopt(self, file: Path, digest: str) -> None:
        """Take in an output that came by `dvc pull` or `dvc checkout`, so that workers need only the store."""
        path = self.path(digest)
        if not (path.exists() and path.samefile(file)) and not self.holds(digest):
            _link(file, path)

    def publish(self, folder: str | Path, files: Mapping[str, str]) -> None:
        """Make `folder` hold exactly these files, given as name and digest."""
        shutil.rmtree(folder, ignore_errors=True)
        Path(folder).mkdir(parents=True)
        for name, digest in files.items():
            _link(self.path(digest), Path(folder, name))

    def remember(self, version: str, task: str, record: Any) -> None:
        self._write(self._record(version, task), json.dumps([digest_of(record), record]).encode())

    def recall(self, version: str, task: str) -> Any:
        """The record of a finished task, or None."""
        with suppress(FileNotFoundError, ValueError, TypeError):
            digest, record = json.loads(self._record(version, task).read_bytes())
            if digest == digest_of(record):
                return record
        return None

    def history(self, version: str) -> list[Any]:
        """The records of all tasks that this version of a stage has finished, newest first."""
        files = sorted((self.root / "records" / version).glob("*.json"), key=lambda file: -file.stat().st_mtime_ns)
        return [record for file in files if (record := self.recall(version, file.stem))]

    def _record(self, version: str, task: str) -> Path:
        return self.root / "records" / version / f"{task}.json"

    def _write(self, path: Path, data: bytes | pa.Buffer) -> None:
        draft = self.scratch / uuid.uuid4().hex
        draft.write_bytes(data)
        draft.chmod(0o444)
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.replace(path)


def _link(file: Path, link: Path) -> None:
    link.parent.mkdir(parents=True, exist_ok=True)
    try:
        link.hardlink_to(file)
    except OSError:  # the store is on another file system
        shutil.copyfile(file, link)
