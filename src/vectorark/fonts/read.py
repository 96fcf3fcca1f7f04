"""A font file's faces, and each of their characters as an SVG."""

import io
import logging
from collections.abc import Callable, Iterator

from fontTools.pens.boundsPen import BoundsPen
from fontTools.pens.recordingPen import RecordingPen
from fontTools.pens.svgPathPen import SVGPathPen
from fontTools.pens.transformPen import TransformPen
from fontTools.ttLib import TTFont

from vectorark.fonts.cmap import glyph_names
from vectorark.fonts.family import family_of
from vectorark.fonts.limits import MAX_FACES, MAX_FONT_BYTES, file_budget, parsing
from vectorark.fonts.outlines import outlines_of
from vectorark.rejection import Reason, Rejected
from vectorark.svg.read.limits import Budget

_COLLECTION = b"ttcf"
_SIGNATURES = (b"\0\1\0\0", b"OTTO", b"true", _COLLECTION)
_LEAST_PAGE = 16 / 15  # of the glyph's longer side

logging.getLogger("fontTools").setLevel(logging.CRITICAL)  # it remarks on harmless faults without naming the file


class Face:
    """One font. Making it raises Rejected."""

    def __init__(self, data: bytes, index: int, budget: Budget) -> None:
        with parsing("the font"):
            font = TTFont(io.BytesIO(data), fontNumber=index, lazy=True)
            self.family = family_of(font)
            self._outlines, self._em = outlines_of(font), font["head"].unitsPerEm
            budget.spend(len(font.getGlyphOrder()))
            self._names, self._budget = glyph_names(font, budget), budget

    def codes(self, chosen: Callable[[int], bool]) -> list[int]:
        return sorted(filter(chosen, self._names))

    def svg(self, code: int) -> bytes:
        """One black path in font units, centred on a square page: the em, or more if it needs it. Raises Rejected."""
        outline, bounds, path = RecordingPen(), BoundsPen(None, ignoreSinglePoints=True), SVGPathPen(None, _number)
        with parsing("the glyph"):
            self._outlines.draw(self._names[code], TransformPen(outline, (1, 0, 0, -1, 0, 0)), self._budget)
            outline.replay(bounds)
            outline.replay(path)
        left, top, right, bottom = bounds.bounds or (0, 0, 0, 0)
        if left == right or top == bottom:
            raise Rejected(Reason.BLANK, "the glyph has no outline")
        side = max(self._em, _LEAST_PAGE * max(right - left, bottom - top))
        page = " ".join(map(_number, ((left + right - side) / 2, (top + bottom - side) / 2, side, side)))
        start = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{page}">'
        return f'{start}<path d="{path.getCommands()}"/></svg>\n'.encode()


def read_faces(data: bytes) -> Iterator[tuple[int | None, Face | Rejected]]:
    """Each face or what is wrong with it, with its index if the file is a sound collection."""
    is_collection = data.startswith(_COLLECTION)
    count, budget = int.from_bytes(data[8:12]) if is_collection else 1, file_budget(len(data))
    if not data:
        yield None, Rejected(Reason.EMPTY_FILE, "the file is empty")
    elif len(data) > MAX_FONT_BYTES:
        yield None, Rejected(Reason.TOO_LARGE, f"more than {MAX_FONT_BYTES:,} bytes")
    elif not data.startswith(_SIGNATURES):
        yield None, Rejected(Reason.MALFORMED_FONT, "it does not start as a TrueType or OpenType font does")
    elif not 0 < count <= MAX_FACES:
        yield None, Rejected(Reason.MALFORMED_FONT, f"a collection has 1 to {MAX_FACES} fonts, not {count:,}")
    else:
        for index in range(count):
            face: Face | Rejected
            try:
                face = Face(data, index, budget)
            except Rejected as rejection:
                face = rejection
            yield index if is_collection else None, face


def _number(value: float) -> str:
    return f"{round(value, 2) + 0.0:.2f}".rstrip("0").rstrip(".")
