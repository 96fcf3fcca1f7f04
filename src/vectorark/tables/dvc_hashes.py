"""DVC's hashes of files and folders, worked out from their bytes."""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import yaml


def pointed_to(pointer: Path) -> Iterator[tuple[str, str]]:
    """The path and hash of each output of a .dvc file."""
    for out in yaml.load(pointer.read_bytes(), yaml.CBaseLoader)["outs"]:
        yield os.path.normpath(pointer.parent / out["path"]), out["md5"]


def file_md5s(folder: Path) -> dict[str, str]:
    files = list(filter(Path.is_file, folder.rglob("*")))
    with ThreadPoolExecutor() as pool:
        return {str(file.relative_to(folder)): md5 for file, md5 in zip(files, pool.map(file_md5, files), strict=True)}


def file_md5(file: Path) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()


def folder_md5(files: Mapping[str, str]) -> str:
    """As DVC computes it. DVC itself would trust a file whose size and time are unchanged."""
    entries = [{"md5": md5, "relpath": name} for name, md5 in sorted(files.items())]
    return hashlib.md5(json.dumps(entries).encode(), usedforsecurity=False).hexdigest() + ".dir"
