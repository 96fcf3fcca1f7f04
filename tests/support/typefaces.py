"""Small fonts, built here so that the tests need none installed."""

import io
from itertools import count

from fontTools.fontBuilder import FontBuilder
from fontTools.misc.psCharStrings import T2CharString
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTCollection, TTFont
from fontTools.ttLib.tables._g_l_y_f import Glyph, GlyphComponent

from vectorark.fonts.family import family_key
from vectorark.pipeline.identity import split_of_family


def family_in(split):
    return next(name for number in count() if split_of_family(family_key(name := f"Face {number}")) == split)


def simple(*contours):
    """A point is (x, y), and a curve (x, y, x, y)."""
    pen = TTGlyphPen(None)
    for first, *rest in contours:
        pen.moveTo(first)
        for step in rest:
            pen.lineTo(step) if len(step) == 2 else pen.qCurveTo(step[:2], step[2:])
        pen.closePath()
    return pen.glyph()


def composite(*parts):
    glyph = Glyph()
    glyph.numberOfContours, glyph.components = -1, [GlyphComponent() for _ in parts]
    for component, part in zip(glyph.components, parts, strict=True):
        vars(component).update({"flags": 0} | ({} if "firstPt" in part else {"x": 0, "y": 0}) | part)
    return glyph


def box(x, y, width, height):
    return [(x, y), (x, y + height), (x + width, y + height), (x + width, y)]


def letters(stem=100):
    return {
        "L": simple([(0, 0), (0, 700), (stem, 700), (stem, 100), (500, 100), (500, 0)]),
        "D": simple([(0, 0), (0, 700), (900 + stem, 350, 0, 0)], box(60, 250, stem, 200)[::-1]),
        "T": simple(box(0, 600, 600, 100), box(250, 0, stem, 680)),
        " ": simple(),
    }


def _builder(glyphs, family, is_true_type):
    builder = FontBuilder(1000, isTTF=is_true_type)
    builder.setupGlyphOrder([".notdef", *glyphs])
    builder.setupCharacterMap({ord(name): name for name in glyphs if len(name) == 1})
    builder.setupNameTable({"familyName": family, "styleName": "Regular"})
    return builder


def _saved(builder):
    builder.setupHorizontalMetrics(dict.fromkeys(builder.font.getGlyphOrder(), (1000, 0)))
    builder.setupHorizontalHeader(ascent=800, descent=-200)
    builder.font.recalcBBoxes = builder.font.recalcTimestamp = False
    builder.font["head"].created = builder.font["head"].modified = 2**31
    builder.save(data := io.BytesIO())
    return data.getvalue()


def true_type(glyphs, family="Face", change=lambda builder: None):
    builder = _builder(glyphs, family, True)
    builder.setupGlyf({".notdef": simple(), **glyphs}, calcGlyphBounds=False)
    for glyph in glyphs.values():
        glyph.xMin, glyph.yMin, glyph.xMax, glyph.yMax = 0, 0, 1000, 1000
    change(builder)
    return _saved(builder)


def charstring(text):
    return T2CharString(program=[word if word.isalpha() else int(word) for word in text.split()])


def post_script(programs, subroutines=(), **top):
    builder = _builder(programs, "Face", False)
    strings = {name: charstring(text) for name, text in {".notdef": "endchar", **programs}.items()}
    builder.setupCFF("Face", top, strings, {})
    builder.font["CFF "].cff.GlobalSubrs.items.extend(map(charstring, subroutines))
    return _saved(builder)


def variable_post_script(programs):
    builder = _builder(programs, "Face", False)
    builder.setupFvar([("wght", 400, 400, 900, "Weight")], [])
    strings = {name: charstring(text) for name, text in {".notdef": "", **programs}.items()}
    builder.setupCFF2(strings, regions=[{"wght": (0, 1, 1)}])
    return _saved(builder)


def collection(*fonts):
    together = TTCollection()
    together.fonts = [TTFont(io.BytesIO(font), recalcTimestamp=False) for font in fonts]
    together.save(data := io.BytesIO())
    return data.getvalue()
