"""List every input of a source: a folder, a zip or tar archive, a table or a single file."""

import lzma
import os
import socket
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, cast

import pyarrow as pa

from vectorark.tables.errors import BuildError
from vectorark.tables.inputs import Input, Wanted, read_file, unreadable
from vectorark.tables.records import read_arrow, read_jsonl, read_parquet
from vectorark.tables.remote import Remote, fetched

Reader = Callable[[Path, Wanted], Iterator[Input]]

# DVC does not look inside these, so it would not notice a change there.
_UNWATCHED = {".git", ".hg", ".dvc", "__pycache__"}
# RuntimeError is zipfile's word for an encrypted member or an unknown compression method.
_BROKEN = (zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, RuntimeError, UnicodeError)
_UTF8_NAME = 0x800


def read_source(path: Path | Remote, wanted: Wanted, scratch: Path) -> Iterator[Input]:
    """Yield the inputs in any order. Raise BuildError if the source as a whole cannot be read."""
    if not isinstance(path, Path):
        yield from _read_remote(path, wanted, scratch)
    elif not path.exists():
        raise BuildError(f"{path} does not exist on {socket.gethostname()}")
    elif path.is_dir():
        yield from _read_folder(path, "", wanted)
    else:
        yield from _read_whole(path, _text(path.name), wanted)


def is_container(path: str) -> bool:
    """Whether a file among a folder's is opened as an archive or a table."""
    name = path.rpartition("/")[2]
    return bool(_reader_for(name)) and not name.startswith("._")


def _read_remote(remote: Remote, wanted: Wanted, scratch: Path) -> Iterator[Input]:
    """The same inputs as from a copy on disk."""
    for path, copy in fetched(remote, scratch, wanted.skipped):
        if not path:
            yield from _read_whole(copy, str(remote).rpartition("/")[2], wanted)
        elif _UNWATCHED.isdisjoint(path.split("/")):
            yield from _read_part(copy, path, wanted)


def _read_whole(file: Path, name: str, wanted: Wanted) -> Iterator[Input]:
    """A file that is the source."""
    if name.lower().endswith(wanted.suffixes) or wanted.bundle(name):
        yield read_file(name, file.open("rb"), wanted)
    else:
        yield from _read_container(file, name, wanted)


def _read_part(file: Path, path: str, wanted: Wanted) -> Iterator[Input]:
    """A file among a folder's."""
    name = path.rpartition("/")[2]
    if path in wanted.skipped:
        return
    try:
        if is_container(name):
            yield from (found._replace(path=f"{path}/{found.path}") for found in _read_container(file, name, wanted))
        else:
            yield read_file(path, file.open("rb"), wanted)
    except (BuildError, PermissionError) as error:
        yield unreadable(path, _cause(error))


def _read_container(path: Path, name: str, wanted: Wanted) -> Iterator[Input]:
    reader = _reader_for(name)
    if reader is None:
        suffixes = [*_READERS, *(wanted.bundles.suffixes if wanted.bundles else ())]
        raise BuildError(f"{name} is not a folder, and its name ends in none of {', '.join(suffixes)}")
    try:
        yield from reader(path, wanted)
    except (*_BROKEN, pa.ArrowInvalid, OSError) as error:
        raise BuildError(f"{name} cannot be read: {_cause(error)}") from None


def _cause(error: Exception) -> str:
    """Say what is wrong with a file. A fault of the machine is raised again, so that it never rejects a row."""
    if isinstance(error, PermissionError):
        return "permission denied"
    if isinstance(error, OSError) and error.errno:
        raise error
    return " ".join(str(error).split())


def _read_folder(folder: Path, prefix: str, wanted: Wanted) -> Iterator[Input]:
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name not in _UNWATCHED:
                yield from _read_entry(entry, prefix + _text(entry.name), wanted)


def _read_entry(entry: os.DirEntry[str], path: str, wanted: Wanted) -> Iterator[Input]:
    file = Path(entry)
    try:
        if entry.is_dir(follow_symlinks=False):
            yield from _read_folder(file, f"{path}/", wanted)
        elif not file.is_file():
            yield unreadable(path, "a link that leads to no file" if entry.is_symlink() else "not a regular file")
        else:
            yield from _read_part(file, path, wanted)
    except PermissionError as error:
        yield unreadable(path, _cause(error))


def _read_zip(file: Path, wanted: Wanted) -> Iterator[Input]:
    with zipfile.ZipFile(file) as archive:
        for member in archive.infolist():
            path = _zip_name(member)
            if stat.S_ISLNK(member.external_attr >> 16):
                yield unreadable(path, "a link inside an archive")
            elif member.flag_bits & 1:
                yield unreadable(path, "encrypted")
            elif not path.endswith("/"):
                try:
                    yield read_file(path, archive.open(member), wanted)
                except (*_BROKEN, OSError) as error:
                    yield unreadable(path, _cause(error))


def _zip_name(member: zipfile.ZipInfo) -> str:
    name = member.filename
    if not member.flag_bits & _UTF8_NAME:
        # macOS and Info-ZIP write UTF-8 without saying so.
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return name.replace("\\", "/").removeprefix("./")


class _StrictHeader(tarfile.TarInfo):
    """tarfile takes a cut or damaged header for the archive's end, which would lose the rest in silence."""

    @classmethod
    def frombuf(cls, buf: bytes | bytearray, encoding: str, errors: str) -> "_StrictHeader":
        try:
            return super().frombuf(buf, encoding, errors)
        except tarfile.HeaderError as error:
            if buf == bytes(tarfile.BLOCKSIZE):
                raise
            raise tarfile.ReadError(f"it is cut short or damaged ({error})") from None


def _read_tar(file: Path, wanted: Wanted) -> Iterator[Input]:
    with tarfile.open(file, tarinfo=_StrictHeader, encoding="utf-8", errors="backslashreplace") as archive:
        while member := archive.next():
            archive.members.clear()  # type: ignore[attr-defined]  # tarfile would keep every header
            path = member.name.removeprefix("./")
            if member.isfile():
                yield read_file(path, cast(IO[bytes], archive.extractfile(member)), wanted)
            elif not member.isdir():
                yield unreadable(path, "a link inside an archive" if member.linkname else "not a regular file")
        # A compressed stream's checksum is at its very end.
        while archive.fileobj.read(2**20):
            pass


def _text(name: str) -> str:
    return os.fsencode(name).decode(errors="backslashreplace")


def _reader_for(name: str) -> Reader | None:
    return next((reader for suffix, reader in _READERS.items() if name.lower().endswith(suffix)), None)


_READERS: dict[str, Reader] = {
    ".zip": _read_zip,
    **dict.fromkeys((".tar", ".tar.gz", ".tgz", ".tar.bz2", ".tar.xz"), _read_tar),
    ".parquet": read_parquet,
    **dict.fromkeys((".arrow", ".feather"), read_arrow),
    **dict.fromkeys((".jsonl", ".ndjson", ".jsonl.gz"), read_jsonl),
}
