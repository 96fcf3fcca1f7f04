"""From what a user types to rows of the ledger, and from a row to its place in its source."""

import hashlib
import os
import re
import unicodedata
from collections.abc import Iterator
from functools import reduce
from pathlib import Path, PurePosixPath
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from vectorark.fonts.limits import MAX_FONT_BYTES, is_font
from vectorark.tables.sources import is_container


def find_rows(ledger: pa.Table, sources: dict[str, Any], query: str, here: Path) -> pa.Table:
    """The rows that `query` names.

    It is an id, a SHA-256, a path in any source, `SOURCE:PATH`, or a path on disk from `here`. The last finds the rows
    at or below that place, and every row with the same bytes.
    """
    conditions = [pc.equal(ledger[column], value) for column, value in keys_of(query, here).items()]
    text = os.fsencode(query).decode(errors="backslashreplace")
    conditions.append(_at(ledger, text))
    for name, source in sources.items():
        inside = [_at(ledger, text[len(name) + 1 :])] if text.startswith((f"{name}:", f"{name}/")) else []
        for below in set(_places(here / query, source["path"])):
            inside += [_at(ledger, below), pc.starts_with(ledger["path"], f"{below}/" if below else "")]
        conditions += [pc.and_(pc.equal(ledger["source"], name), condition) for condition in inside]
    return ledger.filter(reduce(pc.or_kleene, conditions))


def keys_of(query: str, here: Path) -> dict[str, str]:
    """The `id` or `sha256` that `query` spells, or the hash of the file that it names."""
    keys, word, file = {}, query.strip().lower(), here / query
    if re.fullmatch("[0-9a-f]{16}|[0-9a-f]{64}", word):
        keys["id" if len(word) == 16 else "sha256"] = word
    if os.path.isfile(file) and file.stat().st_size <= MAX_FONT_BYTES:  # noqa: PTH113  # it takes any name, however long
        keys["sha256"] = hashlib.sha256(file.read_bytes()).hexdigest()
    return keys


def name_of(row: dict[str, Any]) -> str:
    return "{id} ({source}: {path})".format(**row)


def place_of(source: dict[str, Any]) -> str:
    if source["hub"]:
        return f"hf://datasets/{source['hub']}@{source['revision']}/{source['files'].strip('/')}"
    return str(source["path"])


def origin(source: str, path: str) -> tuple[str, str | None]:
    """The file that a row came from, given its source's path; and its member or key, if that holds many rows."""
    file, parts = source.rstrip("/"), path.split("/")
    is_itself = file.rpartition("/")[2] == parts[0] and (len(parts) == 1 or is_font(file))
    if is_itself and not Path(file).is_dir():  # the source is this one file
        return file, "/".join(parts[1:]) or None
    for depth, part in enumerate(parts):
        if (is_container(file) or is_font(file)) and not os.path.isdir(file):  # noqa: PTH112
            return file, "/".join(parts[depth:])
        file = f"{file}/{part}"
    return file, None


def _at(ledger: pa.Table, path: str) -> pa.ChunkedArray:
    """Keyboards compose accents, and macOS's archives hold them apart. A font's path stands for its glyphs too."""
    spellings = {path, str(PurePosixPath(path.replace("\\", "/")))}
    spellings |= {unicodedata.normalize(form, name) for name in spellings for form in ("NFC", "NFD")}
    glyphs = [pc.starts_with(ledger["path"], f"{name}/") for name in spellings if is_font(name)]
    return reduce(pc.or_, [*(pc.equal(ledger["path"], name) for name in spellings), *glyphs])


def _places(file: Path, source: str) -> Iterator[str]:
    """Where `file` lies in the source, with links followed and not; "" for the source itself."""
    for resolve in (os.path.abspath, os.path.realpath):
        place, top = Path(resolve(file)), resolve(source)
        if place.is_relative_to(top):
            yield os.fsencode("/".join(place.relative_to(top).parts)).decode(errors="backslashreplace")
