"""Pair each reference with its prediction, by file stem."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

SVGS = ".svg", ".svgz"
IMAGES = ".png", ".jpg", ".jpeg", ".webp"
UNTIERED = "untiered"


class Pair(NamedTuple):
    name: str  # the reference's path in its folder
    tier: str | None  # its top folder there, if it has one
    reference: Path
    prediction: Path | None


def match_folders(references: Path, predictions: Path) -> list[Pair]:
    """A stem that several files share is settled by their folders. Raises ValueError if that leaves a doubt.

    A folder that holds SVGs may hold their renders too, so images are references only where there is no SVG.
    """
    for folder in references, predictions:
        if not folder.is_dir():
            raise ValueError(f"{folder} is not a folder")
    wanted = files_in(references, SVGS, predictions) or files_in(references, IMAGES, predictions)
    if not wanted:
        raise ValueError(f"{references} holds no {', '.join(SVGS + IMAGES)} file")
    offered, homes = defaultdict(list), defaultdict(list)
    for name in wanted:
        homes[name.stem].append(name.parent)
    for name in files_in(predictions, SVGS, references):
        offered[name.stem].append(name)
    pairs = []
    for name in wanted:
        found = offered[name.stem]
        if len(found) > 1 or len(homes[name.stem]) > 1:
            folders = set(homes[name.stem])
            in_place = [each for each in found if each.parent == name.parent]
            stray = any(each.parent not in folders for each in found)
            if len(in_place) > 1 or (stray and not in_place) or (found and len(folders) < len(homes[name.stem])):
                raise ValueError(f"several files are called {name.stem}; give predictions their references' folders")
            found = in_place
        tier = name.parts[0] if len(name.parts) > 1 else None
        pairs.append(Pair(name.as_posix(), tier, references / name, predictions / found[0] if found else None))
    return pairs


def files_in(folder: Path, suffixes: Sequence[str], other: Path | None = None) -> list[Path]:
    """Relative paths at any depth, apart from hidden files and the other folder if that lies inside."""
    inside = other and folder.resolve() in other.resolve().parents
    inner = other.resolve().relative_to(folder.resolve()) if other and inside else None
    names = (file.relative_to(folder) for file in sorted(folder.rglob("*")) if not file.is_dir())
    return [
        name
        for name in names
        if name.suffix.lower() in suffixes
        and not any(part.startswith(".") for part in name.parts)
        and not (inner and name.is_relative_to(inner))
    ]
