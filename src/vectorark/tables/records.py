"""Read a table's rows as inputs: Parquet, Arrow and JSON Lines."""

import gzip
import json
from collections.abc import Collection, Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import Any, TextIO

import pyarrow as pa
import pyarrow.parquet as pq

from vectorark.rejection import Reason, Rejected
from vectorark.tables.errors import BuildError
from vectorark.tables.inputs import Input, Wanted, checked, unreadable

KEY_COLUMNS = ("id", "filename", "file_name", "path", "name")
_BATCH_ROWS = 64
_ESCAPED_LENGTH = 6  # JSON spends up to six characters on one byte


def read_parquet(file: Path, wanted: Wanted) -> Iterator[Input]:
    with file.open("rb") as stream:
        table = pq.ParquetFile(stream, buffer_size=2**20, pre_buffer=False)
        columns = _columns(table.schema_arrow.names, wanted)
        batches = table.iter_batches(_BATCH_ROWS, columns=list(filter(None, columns)), use_threads=False)
        yield from _read_batches(batches, *columns, wanted)


def read_arrow(file: Path, wanted: Wanted) -> Iterator[Input]:
    """Either IPC layout: the file that Feather writes, or the stream that `datasets` writes."""
    with file.open("rb") as stream:
        is_file = stream.read(6) == b"ARROW1"
        stream.seek(0)
        table = pa.ipc.open_file(stream) if is_file else pa.ipc.open_stream(stream)
        batches = map(table.get_batch, range(table.num_record_batches)) if is_file else table
        yield from _read_batches(batches, *_columns(table.schema.names, wanted), wanted)


def _read_batches(
    batches: Iterable[pa.RecordBatch], content: str, key: str | None, licence: str | None, wanted: Wanted
) -> Iterator[Input]:
    numbers = count(1)
    for batch in batches:
        for row, cell in enumerate(batch[content]):
            # As bytes, since nothing checks that a table's text is valid UTF-8.
            value = cell.as_buffer().to_pybytes() if cell.is_valid and hasattr(cell, "as_buffer") else cell.as_py()
            found = _read_cell(_name(batch[key][row].as_py() if key else None, next(numbers)), value, wanted)
            yield found._replace(licence=_licence(batch[licence][row].as_py())) if licence else found


def read_jsonl(file: Path, wanted: Wanted) -> Iterator[Input]:
    """A blank line is no input. Any other line is one, even if it is broken."""
    opener: Any = gzip.open if file.name.lower().endswith(".gz") else open
    names: dict[str, None] = {}
    found = False
    with opener(file, "rt", encoding="utf-8-sig", errors="surrogateescape") as stream:
        for number, line in enumerate(_lines(stream, wanted.max_bytes * _ESCAPED_LENGTH), 1):
            try:
                record = _parse(line)
            except Rejected as problem:
                yield Input(_name(None, number), None, problem)
                continue
            content, key = _find(record, wanted.columns), _find(record, [wanted.key] if wanted.key else KEY_COLUMNS)
            licence = _find(record, [wanted.licence]) if wanted.licence else None
            if not found:
                names.update(dict.fromkeys(record))
                found = bool(content and (key or not wanted.key) and (licence or not wanted.licence))
            path = _name(record.get(key), number)
            if content:
                yield _read_cell(path, record[content], wanted)._replace(licence=_licence(record.get(licence)))
            else:
                yield unreadable(path, f"the line has no field called {' or '.join(wanted.columns)}")
    if names and not found:
        _columns(names, wanted)


def _lines(stream: TextIO, limit: int) -> Iterator[str | None]:
    """The lines that are not blank; None for one that is over the limit."""
    while line := stream.readline(limit):
        if len(line) == limit and not line.endswith("\n"):
            while line and not line.endswith("\n"):
                line = stream.readline(limit)
            yield None
        elif line.startswith(("\udcff\udcfe", "\udcfe\udcff")):
            raise BuildError("JSON Lines must be UTF-8, and this file is UTF-16; save it again as UTF-8")
        elif line := line.strip().removeprefix("\ufeff").removesuffix("\x1a"):  # files joined by `cat` or `copy`
            yield line


def _parse(line: str | None) -> dict[Any, Any]:
    if line is None:
        raise Rejected(Reason.TOO_LARGE, "the line is too long")
    try:
        record = json.loads(line.removesuffix(","), strict=False)
    except (ValueError, RecursionError) as error:
        raise Rejected(Reason.UNREADABLE, f"the line is not JSON: {error}") from None
    if not isinstance(record, dict):
        raise Rejected(Reason.UNREADABLE, "the line is not a JSON object")
    return record


def _columns(names: Collection[str], wanted: Wanted) -> tuple[str, str | None, str | None]:
    """The names of the content's column, the key's and the licence's."""
    content, key = _find(names, wanted.columns), _find(names, [wanted.key] if wanted.key else KEY_COLUMNS)
    listing = f"the table has {', '.join(map(repr, list(names)[:30]))}"
    if content is None:
        raise BuildError(f"no column is called {' or '.join(wanted.columns)}; {listing}. Set the source's `column`")
    if wanted.key and key is None:
        raise BuildError(f"no column is called {wanted.key}; {listing}. Correct the source's `key`")
    licence = _find(names, [wanted.licence]) if wanted.licence else None
    if wanted.licence and licence is None:
        raise BuildError(f"no column is called {wanted.licence}; {listing}. Correct the source's `licence_column`")
    return content, key, licence


def _licence(cell: Any) -> str | None:
    """A list of licences means that all of them apply."""
    names = (str(name).strip() for name in (cell if isinstance(cell, list) else [cell]) if name)
    return " AND ".join(filter(None, names)).encode(errors="backslashreplace").decode() or None


def _find(names: Collection[str], candidates: Iterable[str]) -> str | None:
    folded = {name.strip().lower(): name for name in names}
    matches = (candidate if candidate in names else folded.get(candidate.lower()) for candidate in candidates)
    return next(filter(None, matches), None)


def _name(key: Any, number: int) -> str:
    return f"row-{number}" if key in (None, "") else str(key).encode(errors="backslashreplace").decode()


def _read_cell(path: str, value: Any, wanted: Wanted) -> Input:
    if isinstance(value, dict) and value.get("bytes") is not None:  # a file, as `datasets` stores one
        value = value["bytes"]
    if value is None:
        return Input(path, None, Rejected(Reason.EMPTY_FILE, "the cell is null"))
    if isinstance(value, str):
        try:
            value = value.encode(errors="surrogateescape")
        except UnicodeEncodeError:
            return unreadable(path, "the text holds half of a surrogate pair")
    if not isinstance(value, bytes):
        return Input(path, None, Rejected(Reason.NOT_SVG, f"the cell holds a {type(value).__name__}, not text"))
    return checked(path, value, wanted)
