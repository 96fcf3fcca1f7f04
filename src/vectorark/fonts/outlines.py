"""Draw a glyph's outline, unhinted and with its components in place. A variable font gives its default instance."""

from typing import Any

from fontTools.misc.psCharStrings import T2OutlineExtractor
from fontTools.pens.recordingPen import RecordingPen
from fontTools.pens.transformPen import TransformPen
from fontTools.ttLib import TTFont
from fontTools.ttLib.tables._g_l_y_f import Glyph

from vectorark.fonts.limits import MAX_ENTRIES, MAX_GLYPH_STEPS, MAX_NESTING
from vectorark.rejection import Reason, Rejected
from vectorark.svg.read.limits import Budget


class _Work:
    """What one glyph has cost."""

    def __init__(self, file: Budget) -> None:
        self._budgets = Budget(MAX_GLYPH_STEPS, "steps"), file

    def spend(self, steps: int, depth: int) -> None:
        if depth > MAX_NESTING:
            raise Rejected(Reason.TOO_DEEP, f"its parts refer to themselves, or nest more than {MAX_NESTING} deep")
        for budget in self._budgets:
            budget.spend(steps)


class TrueType:
    def __init__(self, font: TTFont) -> None:
        self._table = font["glyf"]

    def draw(self, name: str, pen: Any, budget: Budget) -> None:
        self._count(name, _Work(budget), 0)
        # Unlike a pen's components, these follow anchor points and scaled offsets.
        flat = Glyph()
        flat.coordinates, flat.endPtsOfContours, flat.flags = self._table[name].getCoordinates(self._table)
        flat.numberOfContours = len(flat.endPtsOfContours)
        flat.draw(pen, self._table)

    def _count(self, name: str, work: _Work, depth: int) -> None:
        work.spend(1, depth)
        glyph = self._table[name]
        if glyph.isComposite():
            for component in glyph.components:
                self._count(component.glyphName, work, depth + 1)
        elif glyph.numberOfContours > 0:
            work.spend(len(glyph.coordinates), depth)


class _Interpreter(T2OutlineExtractor):
    work: _Work

    def execute(self, charString: Any) -> None:
        # Once run, a charstring is kept as tokens, so its size in bytes is noted the first time.
        size = vars(charString).setdefault("size", len(charString.bytecode or ()))
        self.work.spend(1 + size, self.subrLevel)
        super().execute(charString)


class PostScript:
    def __init__(self, font: TTFont) -> None:
        top = _checked_cff2(font) if "CFF2" in font else font["CFF "].cff.topDictIndex[0]
        self._strings = top.CharStrings
        # A font may be slanted or narrowed by its matrix alone. The matrix's scale is the em's.
        a, b, c, d, _, _ = top.FontMatrix
        self._matrix = a / abs(d), b / abs(d), c / abs(d), d / abs(d), 0, 0

    def draw(self, name: str, pen: Any, budget: Budget) -> None:
        self._draw(name, TransformPen(pen, self._matrix), _Work(budget), 0)

    def _draw(self, name: str, pen: Any, work: _Work, depth: int) -> None:
        work.spend(1, depth)
        string, own = self._strings[name], RecordingPen()
        interpreter = _Interpreter(own, getattr(string.private, "Subrs", []), string.globalSubrs, 0, 0, string.private)
        interpreter.work = work
        interpreter.execute(string)
        for operation, arguments in own.value:
            if operation == "addComponent":  # a letter and its accent
                self._draw(arguments[0], TransformPen(pen, arguments[1]), work, depth + 1)
            else:
                getattr(pen, operation)(*arguments)


def _checked_cff2(font: TTFont) -> Any:
    """The top dictionary. fontTools allocates on the word of an index's 32-bit count, so each is looked at first."""
    table, entries = font.getTableData("CFF2"), Budget(MAX_ENTRIES, "glyphs and subroutines")

    def count(offset: int) -> None:
        entries.spend(int.from_bytes(table[offset : offset + 4]))

    count(table[2] + int.from_bytes(table[3:5]))
    top = font["CFF2"].cff.topDictIndex[0]
    count(top.rawDict["CharStrings"])
    count(top.rawDict["FDArray"])
    for private in (part.Private for part in top.FDArray):
        if "Subrs" in private.rawDict:
            count(private.offset + private.rawDict["Subrs"])
    return top


def outlines_of(font: TTFont) -> TrueType | PostScript:
    if "CFF " not in font:  # left to itself, fontTools would read all of `post` and `cmap` to name the glyphs
        font.setGlyphOrder([".notdef", *(f"glyph{index:05}" for index in range(1, font["maxp"].numGlyphs))])
    if "CFF " in font or "CFF2" in font:
        return PostScript(font)
    if "glyf" in font:
        return TrueType(font)
    if any(tag in font for tag in ("CBDT", "EBDT", "bdat", "sbix")):
        raise Rejected(Reason.BITMAP, "the font has bitmaps and no outlines")
    raise Rejected(Reason.MALFORMED_FONT, "it has no table of outlines")
