"""Pictures of glyphs, split by font family as the main pipeline splits them."""

import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from vectorark.fonts.characters import chooser
from vectorark.fonts.limits import MAX_FONT_BYTES, is_font
from vectorark.fonts.read import Face, read_faces
from vectorark.kernels import Array
from vectorark.model.readable.params import PAGE
from vectorark.pipeline.identity import split_of_family
from vectorark.rejection import Rejected
from vectorark.svg.renderer import render_page
from vectorark.tables.errors import BuildError


def glyph_pictures(paths: Iterable[str | Path], characters: str, held_out: str) -> dict[str, Iterator[Array]]:
    """For `held_out` and train, (128, 128, 3) uint8 pictures, black on white, in order of file and character.

    `paths` are fonts or folders of them, and `characters` may hold ranges such as `A-Z`. A glyph that is missing, empty
    or damaged is left out, and so is a second copy in one split. Each takes 48 KiB, so it is drawn on demand.
    """
    try:
        chosen = chooser(characters)
    except ValueError as error:
        raise BuildError(f"characters: {error}") from None
    svgs: dict[str, dict[bytes, str]] = {held_out: {}, "train": {}}  # each glyph's family
    families = set()
    for face in _faces(paths):
        families.add(face.family)
        if (own := svgs.get(split_of_family(face.family))) is not None:
            for code in face.codes(chosen):
                with suppress(Rejected):
                    own.setdefault(face.svg(code), face.family)
    if split := next((split for split, own in svgs.items() if not own), None):
        advice = "validation and test each take about one family in twenty"
        raise BuildError(f"none of {len(families):,} font families gives a {split} glyph of {characters!r}; {advice}")
    copies = Counter((family, svgs["train"][svg]) for svg, family in svgs[held_out].items() if svg in svgs["train"])
    for (family, other), count in copies.items():
        seen = f"{count:,} of {len(svgs[held_out]):,} {held_out} glyphs are not unseen"
        print(f"warning: {seen}: the family {family!r} shares them with {other!r}, which is in train", file=sys.stderr)
    return {split: map(_picture, own) for split, own in svgs.items()}


def _picture(svg: bytes) -> Array:
    return (255 - render_page(svg.decode(), (0, 0, PAGE, PAGE), PAGE, PAGE)[..., 3:]).repeat(3, axis=2)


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
