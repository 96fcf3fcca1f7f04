"""The git-tracked list of rows that crashed or overran twice.

Later builds reject them without another try, so a busier or quieter machine gives the same bytes. An entry holds
for one version of the stage's code and parameters. Delete its line to try the row again.
"""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from vectorark.tables.errors import BuildError

HEADER = '{"format": 1, "about": "Rows that crashed or overran twice. Delete a line to try that row again."}'


class Entry(NamedTuple):
    source: str
    path: str
    reason: str
    detail: str
    row: str  # the hash of what the row function was given
    version: str


def read_entries(file: Path) -> list[Entry]:
    entries = []
    lines = file.read_text("utf-8-sig").split("\n") if file.exists() else []
    for number, line in enumerate(lines, 1):
        try:
            if line.strip() and "format" not in (fields := json.loads(line)):
                entries.append(Entry(**fields))
        except (ValueError, TypeError):
            raise BuildError(f"line {number} of {file} is not a quarantine entry; mend or delete it") from None
    return entries


def add_entries(file: Path, new: Iterable[Entry]) -> None:
    lines = [json.dumps(entry._asdict()) for entry in sorted({*read_entries(file), *new})]
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_suffix(".draft")
    draft.write_text("\n".join([HEADER, *lines, ""]))
    draft.replace(file)
