"""Fetch the files of a source that is in S3 or on the Hugging Face hub, a few at a time, into a scratch folder."""

import os
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from vectorark.tables import bucket
from vectorark.tables.errors import BuildError

_BATCH_FILES = 256
_BATCH_BYTES = 2**30


class File(NamedTuple):
    name: str  # below the source; empty if it is the source
    size: int
    version: str  # changes if the bytes do: an ETag, or git's hash


class Remote(Protocol):
    def files(self) -> Iterator[File]: ...

    def fetch(self, file: File, target: Path) -> None: ...


class Prefix(NamedTuple):
    """An object, or all those below a prefix."""

    uri: str

    def __str__(self) -> str:
        return self.uri.rstrip("/")

    def files(self) -> Iterator[File]:
        if "/" in str(self).removeprefix(bucket.SCHEME):  # not a whole bucket
            for name, found in islice(bucket.listing(str(self)), 1):
                if not name:
                    yield File("", found["Size"], found["ETag"])
                    return
        for name, found in bucket.listing(f"{self}/"):
            if name and not name.endswith("/"):  # consoles make empty objects to stand for folders
                yield File(name, found["Size"], found["ETag"])

    def fetch(self, file: File, target: Path) -> None:
        with target.open("wb") as stream:
            bucket.download(f"{self}/{file.name}" if file.name else str(self), stream, IfMatch=file.version)


class HubDataset(NamedTuple):
    """A dataset's repository at one commit, or a folder or file in it."""

    id: str
    revision: str
    inside: str

    def __str__(self) -> str:
        return f"{self.id}@{self.revision}/{self.inside}".rstrip("/")

    def files(self) -> Iterator[File]:
        with self._client() as hub:
            tree = list(
                hub.HfApi().list_repo_tree(self.id, repo_type="dataset", revision=self.revision, recursive=True)
            )
        for entry in tree:
            if isinstance(entry, hub.RepoFile) and f"/{entry.path}/".startswith(f"/{self.inside}".rstrip("/") + "/"):
                yield File(entry.path.removeprefix(self.inside).lstrip("/"), entry.size, entry.blob_id)

    def fetch(self, file: File, target: Path) -> None:
        name = f"{self.inside}/{file.name}".strip("/")
        with self._client() as hub, tempfile.TemporaryDirectory(dir=target.parent) as cache:
            copy = hub.hf_hub_download(self.id, name, repo_type="dataset", revision=self.revision, cache_dir=cache)
            Path(copy).resolve().replace(target)

    @contextmanager
    def _client(self) -> Iterator[Any]:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        os.environ.setdefault("HF_HUB_DISABLE_UPDATE_CHECK", "1")
        import huggingface_hub

        try:
            yield huggingface_hub
        except Exception as error:  # the client's errors and its HTTP library's have no other base in common
            raise BuildError(f"cannot fetch {self} from the hub: {' '.join(str(error).split())}") from None


def fetched(remote: Remote, scratch: Path, skipped: Collection[str]) -> Iterator[tuple[str, Path]]:
    """Each file's name and a copy that lasts until the next is asked for. A failed fetch stops the build."""
    found = bool(skipped)
    for batch in _batches(file for file in remote.files() if file.name not in skipped):
        with tempfile.TemporaryDirectory(dir=scratch) as folder:
            found = True
            yield from bucket.overlapped(partial(_copy, remote, folder), enumerate(batch))
    if not found:
        raise BuildError(f"{remote} does not exist")


def _copy(remote: Remote, folder: str, numbered: tuple[int, File]) -> tuple[str, Path]:
    """Copies are numbered, since a key may be no valid file name. A reader needs only the last suffix."""
    number, file = numbered
    target = Path(folder, f"{number}.gz" if (file.name or str(remote)).lower().endswith(".gz") else str(number))
    remote.fetch(file, target)
    return file.name, target


def _batches(files: Iterator[File]) -> Iterator[list[File]]:
    batch: list[File] = []
    for file in files:
        batch.append(file)
        if len(batch) == _BATCH_FILES or sum(each.size for each in batch) >= _BATCH_BYTES:
            yield batch
            batch = []
    if batch:
        yield batch
