"""Copy a checkpoint into place so that a reader sees the old one or the new one, never a mixture."""

import ctypes
import os
import shutil
from pathlib import Path

_HERE, _EXCHANGE = -100, 2  # AT_FDCWD and RENAME_EXCHANGE


def draft_of(folder: Path) -> Path:
    return folder.with_name(f".{folder.name}.draft")


def write_draft(source: Path, folder: Path) -> None:
    """A true copy, on the disk: DVC's outputs share their files with its cache."""
    draft = draft_of(folder)
    shutil.rmtree(draft, ignore_errors=True)
    shutil.copytree(source, draft, copy_function=shutil.copyfile)
    for path in (*draft.rglob("*"), draft):
        descriptor = os.open(path, os.O_RDONLY)
        os.fsync(descriptor)
        os.close(descriptor)


def adopt_draft(folder: Path) -> None:
    """One step where the file system can exchange two folders. On NFS or macOS, `folder` is absent for a moment."""
    draft, old = draft_of(folder), folder.with_name(f".{folder.name}.old")
    if not (folder.exists() and _exchange(draft, folder)):
        if folder.exists():
            shutil.rmtree(old, ignore_errors=True)
            folder.rename(old)
        draft.rename(folder)
    for leftover in draft, old:
        shutil.rmtree(leftover, ignore_errors=True)


def _exchange(one: Path, other: Path) -> bool:
    rename = getattr(ctypes.CDLL(None), "renameat2", None)
    return rename is not None and rename(_HERE, bytes(one), _HERE, bytes(other), _EXCHANGE) == 0
