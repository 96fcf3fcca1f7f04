"""A font among a source's files: one input for each chosen character."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from vectorark.fonts.characters import chooser
from vectorark.fonts.limits import FONT_SUFFIXES, MAX_FONT_BYTES
from vectorark.pipeline.identity import placed_in, split_of_family
from vectorark.rejection import Reason, Rejected
from vectorark.tables.code import code_of
from vectorark.tables.inputs import Input
from vectorark.tables.store import digest_of

if TYPE_CHECKING:
    from vectorark.fonts.read import Face


@dataclass(frozen=True)
class Fonts:
    characters: str | None = None
    suffixes: tuple[str, ...] = FONT_SUFFIXES
    max_bytes: int = MAX_FONT_BYTES
    version: str = field(default_factory=lambda: digest_of(code_of(Path(__file__))))  # stored archives depend on it

    def open(self, path: str, data: bytes) -> Iterator[Input]:
        """`PATH/U+0041.svg`, or `PATH/0/U+0041.svg` in a collection. A font that gives no glyph has a row itself."""
        from vectorark.fonts.read import read_faces  # most sources have no font

        chosen = chooser(self.characters)
        for index, face in read_faces(data):
            place = path if index is None else f"{path}/{index}"
            if isinstance(face, Rejected):
                yield Input(place, data, face)
            elif codes := face.codes(chosen):
                yield from (_glyph(f"{place}/U+{code:04X}.svg", face, code) for code in codes)
            else:
                yield Input(place, data, Rejected(Reason.EXCLUDED, "the font has none of the source's characters"))


def _glyph(path: str, face: "Face", code: int) -> Input:
    try:
        return Input(path, placed_in(split_of_family(face.family), face.svg(code)))
    except Rejected as rejection:
        return Input(path, None, rejection)
