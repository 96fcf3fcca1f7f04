"""A large archive or table in a folder has shards of its own, so it is not read again when its neighbours change."""

import os
from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from vectorark.tables.remote import Remote
from vectorark.tables.sources import is_container
from vectorark.tables.store import file_digest

LARGE_BYTES = 2**20


def large_archives(source: Path | Remote) -> list[str]:
    """Their paths in the source, in the order of their rows."""
    files = _sizes(source) if isinstance(source, Path) else ((file.name, file.size) for file in source.files())
    return sorted((path for path, size in files if size >= LARGE_BYTES and is_container(path)), key=_prefix)


def place_of(path: str, archives: Sequence[str]) -> int:
    """2i + 1 for a row inside archive i, and 2i for one between that archive and the one before."""
    before = bisect_right(archives, path, key=_prefix)
    return 2 * before - bool(before and path.startswith(_prefix(archives[before - 1])))


def contents_of(source: Path | Remote, archives: Collection[str]) -> dict[str, str]:
    """For each archive that can be read, a text that changes if it does. A remote one is not fetched."""
    if archives and not isinstance(source, Path):
        return {file.name: f"{file.version} {file.size}" for file in source.files() if file.name in archives}
    contents = {}
    for archive in archives:
        with suppress(PermissionError):
            contents[archive] = file_digest(Path(str(source), archive))
    return contents


def _prefix(archive: str) -> str:
    return f"{archive}/"


def _sizes(folder: Path) -> Iterator[tuple[str, int]]:
    for parent, _, names in os.walk(folder):
        for file in (Path(parent, name) for name in names if is_container(name)):
            with suppress(OSError):  # the reader says what is wrong with it
                yield str(file.relative_to(folder)), file.stat().st_size
