"""Pictures of glyphs, split by font family as the main pipeline splits them."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from vectorark.fonts.characters import chooser
from vectorark.fonts.limits import MAX_FONT_BYTES, is_font
from vectorark.fonts.read import Face, read_faces
from vectorark.kernels import Array
from vectorark.pipeline.identity import split_of_family
from vectorark.rejection import Rejected
from vectorark.svg.reference import render_page
from vectorark.tables.dataset import SPLITS
from vectorark.tables.errors import BuildError

SIZE = 128


def glyph_pictures(paths: Iterable[str | Path], characters: str, split: str) -> Array:
    """(glyphs, 128, 128, 3) uint8, black on white, in order of file and character.

    `paths` are fonts or folders of them, `characters` may hold ranges such as `A-Z`, and `split` is train, validation
    or test. A glyph that is missing, empty or damaged is left out, and so is a second copy of one.
    """
    if split not in SPLITS:
        raise BuildError(f"the split must be one of {', '.join(SPLITS)}, not {split!r}")
    try:
        chosen = chooser(characters)
    except ValueError as error:
        raise BuildError(f"characters: {error}") from None
    svgs: dict[bytes, None] = {}
    families = set()
    for face in _faces(paths):
        families.add(face.family)
        for code in face.codes(chosen) if split_of_family(face.family) == split else ():
            with suppress(Rejected):
                svgs[face.svg(code)] = None
    if not svgs:
        advice = "validation and test each take about one family in twenty"
        raise BuildError(f"none of {len(families):,} font families gives a {split} glyph of {characters!r}; {advice}")
    pictures = np.empty((len(svgs), SIZE, SIZE, 3), np.uint8)
    for picture, svg in zip(pictures, svgs, strict=True):
        picture[:] = 255 - render_page(svg.decode(), (0, 0, SIZE, SIZE), SIZE, SIZE)[..., 3:]
    return pictures


def _faces(paths: Iterable[str | Path]) -> Iterator[Face]:
    for path in map(Path, paths):
        if not path.exists():
            raise BuildError(f"{path} does not exist")
        inside = (file for file in path.rglob("*") if is_font(file.name) and file.is_file())
        for file in sorted(inside) if path.is_dir() else [path]:
            with file.open("rb") as stream:
                data = stream.read(min(file.stat().st_size, MAX_FONT_BYTES + 1))
            for _, face in read_faces(data):
                if isinstance(face, Face):
                    yield face
                else:
                    print(f"{file} is left out: {face}", file=sys.stderr)
