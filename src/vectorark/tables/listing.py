"""With an object store, an output holds this manifest in place of its files: each one's URI, SHA-256 and row count."""

import json
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from vectorark.tables.errors import BuildError

LISTING = "objects.json"
FORMAT = 1


class Listed(NamedTuple):
    uri: str
    sha256: str
    rows: int


def write_listing(folder: str | Path, files: Mapping[str, Listed]) -> None:
    listing = {"format": FORMAT, "files": {name: file._asdict() for name, file in files.items()}}
    Path(folder, LISTING).write_text(json.dumps(listing, indent=1) + "\n")


def read_listing(folder: str | Path) -> Mapping[str, Listed]:
    """By name. It is empty if the folder holds the files themselves."""
    path = Path(folder, LISTING)
    return _parsed(path, path.read_bytes()) if path.exists() else {}


@lru_cache(8)
def _parsed(path: Path, content: bytes) -> Mapping[str, Listed]:
    """Readers ask once for each file that it lists."""
    try:
        listing = json.loads(content)
        if listing["format"] > FORMAT:
            raise BuildError(f"{path} has format {listing['format']}, which needs a later release of vectorark")
        return {name: Listed(**file) for name, file in listing["files"].items()}
    except (ValueError, KeyError, TypeError):
        raise BuildError(f"{path} is damaged; run `dvc checkout --force` or `dvc repro`") from None
