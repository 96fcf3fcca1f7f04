"""What a source's reader yields, and what it is told to look for."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, NamedTuple, Protocol

from vectorark.rejection import Reason, Rejected


class Input(NamedTuple):
    """One file or table row. Each becomes exactly one row of the ledger."""

    path: str
    data: bytes | None  # None if the bytes cannot be had
    problem: Rejected | None = None
    licence: str | None = None  # if the row has its own
    is_bundle: bool = False  # if so, its members take its place


class Bundles(Protocol):
    """A kind of file that holds many inputs, and that only the caller can open. Its repr names all that they follow."""

    @property
    def suffixes(self) -> tuple[str, ...]: ...

    @property
    def max_bytes(self) -> int: ...

    def open(self, path: str, data: bytes) -> Iterator[Input]: ...


@dataclass(frozen=True)
class Wanted:
    suffixes: tuple[str, ...]  # of the files to keep, in lower case
    columns: tuple[str, ...]  # the names that a table's content may have, best first
    max_bytes: int
    key: str | None = None  # the column that names a table's rows
    licence: str | None = None  # the column that holds each row's licence
    skipped: frozenset[str] = frozenset()  # a folder's files that are not to be read
    bundles: Bundles | None = None

    def bundle(self, path: str) -> Bundles | None:
        return self.bundles if self.bundles and path.lower().endswith(self.bundles.suffixes) else None


def unreadable(path: str, detail: str) -> Input:
    return Input(path, None, Rejected(Reason.UNREADABLE, detail))


def checked(path: str, data: bytes, wanted: Wanted | Bundles) -> Input:
    if len(data) > wanted.max_bytes:
        return Input(path, None, Rejected(Reason.TOO_LARGE, f"more than {wanted.max_bytes:,} bytes"))
    return Input(path, data)


def read_file(path: str, file: IO[bytes], wanted: Wanted) -> Input:
    """Read and close the file: no more than the limit, whatever size an archive claims for it."""
    kind = wanted.bundle(path) or wanted
    with file:
        # In two steps, because a read allocates all that it is asked for.
        data = file.read(2**16)
        if len(data) == 2**16:
            data += file.read(kind.max_bytes)
    found = checked(path, data, kind)
    if path.rpartition("/")[2].startswith("._"):
        return found._replace(problem=Rejected(Reason.NOT_SVG, "macOS metadata about another file"))
    if kind is not wanted:
        return found._replace(is_bundle=not found.problem)
    if not path.lower().endswith(wanted.suffixes):
        detail = f"the name does not end in {' or '.join(wanted.suffixes)}"
        return found._replace(problem=Rejected(Reason.NOT_SVG, detail))
    return found
