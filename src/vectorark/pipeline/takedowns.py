"""The git-tracked list of drawings that no build may hold."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, ConfigDict, StringConstraints

from vectorark.tables.errors import BuildError

TAKEDOWNS = Path("takedowns.jsonl")
FORMAT = 1  # fixes the fingerprint's version too
HEADER = json.dumps({"format": FORMAT, "about": "Drawings that no build may hold. `vectorark takedown` adds to it."})


def _hex(size: int) -> StringConstraints:
    return StringConstraints(pattern=f"^[0-9a-fA-F]{{{2 * size}}}$", to_lower=True)


class Takedown(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    sha256: Annotated[str, _hex(32)]
    note: str = ""
    signature: Annotated[str, _hex(16)] | None = None  # these two catch copies with other bytes
    fingerprint: Annotated[str, _hex(320)] | None = None


def read_takedowns(file: Path = TAKEDOWNS) -> list[Takedown]:
    """A list that is missing or broken stops the build, which would otherwise bring the drawings back."""
    if not file.exists():
        raise BuildError(f"{file} is missing; restore it from git, or leave an empty file if nothing is taken down")
    entries = []
    for number, line in enumerate(file.read_bytes().splitlines(), 1):
        try:
            fields = json.loads(line) if line.strip(b" \t\xef\xbb\xbf") else {"format": FORMAT}
            if "sha256" in fields or "format" not in fields:
                entries.append(Takedown(**fields))
            elif fields["format"] > FORMAT:
                raise BuildError(f"{file} has format {fields['format']}, which needs a later release of vectorark")
        except (ValueError, TypeError):
            raise BuildError(f'line {number} of {file} is not UTF-8 JSON like {{"sha256": "64 hex digits"}}') from None
    return entries


def add_takedowns(new: Iterable[Takedown], file: Path = TAKEDOWNS) -> None:
    """One line a hash, in order, so that branches merge. What an entry already says is never replaced."""
    entries: dict[str, dict[str, str]] = {}
    for entry in [*read_takedowns(file), *new]:
        entries[entry.sha256] = entry.model_dump(exclude_defaults=True) | entries.get(entry.sha256, {})
    lines = [json.dumps(Takedown(**entries[sha256]).model_dump(exclude_defaults=True)) for sha256 in sorted(entries)]
    draft = file.with_suffix(".draft")
    draft.write_text("\n".join([HEADER, *lines, ""]))
    draft.replace(file)
