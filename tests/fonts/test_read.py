import io
import random
import struct
from collections import Counter

import numpy as np
import pytest
from fontTools.ttLib.tables._g_l_y_f import SCALED_COMPONENT_OFFSET
from fontTools.ttLib.tables.DefaultTable import DefaultTable
from fontTools.ttLib.tables.TupleVariation import TupleVariation
from PIL import Image, ImageDraw, ImageFont
from typefaces import collection, composite, letters, post_script, true_type, variable_post_script

from vectorark.fonts.characters import chooser
from vectorark.fonts.family import family_key
from vectorark.pipeline.glyphs import Fonts
from vectorark.svg.reference import render_page

HOOK = "0 0 rmoveto 500 0 rlineto 0 300 -100 300 -400 0 rrcurveto"


def read(data, characters=None):
    """By character, or by path where there is no glyph: the SVG, or the reason for rejecting it."""
    found = {one.path: one.problem.reason if one.problem else one.data for one in Fonts(characters).open("f", data)}
    return {chr(int(path[4:-4], 16)) if path.startswith("f/U+") else path: value for path, value in found.items()}


def with_parts(*parts):
    return true_type(letters() | {"A": composite({"glyphName": "L"}, *parts)})


def make_variable(builder):
    builder.setupFvar([("wght", 100, 400, 900, "Weight")], [])
    builder.setupGvar({"A": [TupleVariation({"wght": (0, 1, 1)}, [(0, 0)] * 2 + [(200, 0)] * 2 + [(0, 0)] * 6)]})


def with_cmap(platform, encoding, subtable):
    def change(builder):
        builder.font["cmap"] = DefaultTable("cmap")
        builder.font["cmap"].data = struct.pack(">4HL", 0, 1, platform, encoding, 12) + subtable

    return true_type(letters(), change=change)


HALF = [[0.5, 0], [0, 0.5]]
FONTS = {
    "curves and a hole": lambda: true_type({"A": letters()["D"]}),
    "overlapping contours": lambda: true_type({"A": letters()["T"]}),
    "a moved component": lambda: with_parts({"glyphName": "T", "x": 200, "y": 150}),
    "a turned component": lambda: with_parts({"glyphName": "T", "x": 800, "transform": [[0, 0.5], [-0.5, 0]]}),
    "a scaled offset": lambda: with_parts(
        {"glyphName": "D", "x": 600, "y": 600, "transform": HALF, "flags": SCALED_COMPONENT_OFFSET}
    ),
    "an anchored component": lambda: with_parts({"glyphName": "D", "firstPt": 4, "secondPt": 0, "transform": HALF}),
    "variable TrueType": lambda: true_type({"A": letters()["L"]}, change=make_variable),
    "CFF": lambda: post_script({"A": "-107 callgsubr endchar"}, [f"{HOOK} return"]),
    "CFF with a matrix": lambda: post_script({"A": f"{HOOK} endchar"}, FontMatrix=[0.001, 0, 0.0005, 0.001, 0, 0]),
    "CFF with an accent": lambda: post_script(
        {
            "A": "100 650 66 67 endchar",
            "B": f"{HOOK} endchar",
            "C": "0 0 rmoveto 300 0 0 200 rlineto endchar",
        }
    ),
    "CFF2": lambda: variable_post_script({"A": "0 0 rmoveto 300 400 1 blend 0 0 600 rlineto"}),
}


@pytest.mark.parametrize("kind", FONTS)
def test_a_glyph_is_what_freetype_draws(kind):
    font, expected = FONTS[kind](), Image.new("L", (1000, 1000))
    ImageDraw.Draw(expected).text((250, 700), "A", 255, ImageFont.truetype(io.BytesIO(font), 500), "ls")
    found = Image.fromarray(render_page(read(font)["A"].decode(), (0, 0, 500, 500), 500, 500)[..., 3])
    found, expected = (image.crop(image.getbbox()) for image in (found, expected))
    assert found.size == pytest.approx(expected.size, abs=2)
    found, expected = (np.asarray(image.resize((20, 20), Image.Resampling.BOX), int) for image in (found, expected))
    assert np.abs(found - expected).max() < 50


def test_a_glyph_larger_than_the_em_stays_on_its_page():
    svg = read(with_parts({"glyphName": "T", "x": -2000, "y": 900}))["A"]
    ink = render_page(svg.decode(), (0, 0, 128, 128), 128, 128)[..., 3].any(axis=0)
    assert np.flatnonzero(ink)[[0, -1]].tolist() == [4, 123]


def test_a_bad_glyph_costs_only_itself():
    wide = {f"n{level}": composite(*[{"glyphName": f"n{level + 1}"}] * 9) for level in range(12)}
    bad = {"A": composite({"glyphName": "A"}), "B": composite({"glyphName": "n0"}), "n12": letters()["L"]}
    found = read(true_type(letters() | wide | bad))
    assert [found[letter] for letter in "AB "] == ["too-deep", "too-complex", "blank"]
    assert found["L"] == read(true_type(letters()))["L"]

    calls = [f"{level - 106} callgsubr " * 20 + "return" for level in range(9)]
    programs = {"A": "-97 callgsubr", "B": "-107 callgsubr", "C": "rmoveto endchar", "D": f"{HOOK} endchar"}
    found = read(post_script(programs, [*calls, "return", "-97 callgsubr"]))
    assert [found[letter] for letter in "ABC"] == ["too-deep", "too-complex", "malformed-font"]
    assert found["D"].startswith(b"<svg")


@pytest.mark.parametrize(
    ("font", "reason"),
    [
        (lambda: b"", "empty-file"),
        (lambda: b"<svg/>", "malformed-font"),
        (lambda: true_type(letters())[:300], "malformed-font"),
        (lambda: b"ttcf\0\1\0\0\xff\xff\xff\xff", "malformed-font"),
        (lambda: true_type(letters()).replace(b"glyf", b"CBDT"), "bitmap"),
        (lambda: with_cmap(3, 3, b""), "malformed-font"),
        (lambda: with_cmap(3, 10, struct.pack(">2H6L", 12, 0, 28, 0, 1, 0, 2**32 - 1, 1)), "too-complex"),
        (lambda: true_type({"a": letters()["L"]}), "excluded"),
    ],
)
def test_a_font_without_a_usable_glyph_is_one_row(font, reason):
    assert read(font(), "A-Z") == {"f": reason}


def test_a_mac_roman_map_is_read_as_unicode():
    assert read(with_cmap(1, 0, struct.pack(">6H", 6, 12, 0, 0x8E, 1, 1))) == {"é": read(true_type(letters()))["L"]}


def test_a_collection_gives_what_its_fonts_give():
    fonts = true_type(letters(), "One"), post_script({"L": f"{HOOK} endchar"})
    assert read(collection(*fonts), "L") == {f"f/{i}/U+004C.svg": read(font)["L"] for i, font in enumerate(fonts)}


@pytest.mark.parametrize("kind", ["an anchored component", "CFF with an accent", "CFF2"])
def test_random_damage_always_gives_rows(kind):
    font, rng, outcomes = FONTS[kind](), random.Random(0), Counter()
    for _ in range(200):
        damaged = bytearray(font)
        for _ in range(4):
            damaged[rng.randrange(len(font))] = rng.choice([0, 255, rng.randrange(256)])
        found = read(bytes(damaged), "A-Z")
        assert found
        outcomes.update("kept" if isinstance(value, bytes) else value for value in found.values())
    assert min(outcomes["kept"], outcomes["malformed-font"]) > 10


@pytest.mark.parametrize(
    "names",
    [
        ["Open Sans", "OpenSans-SemiBoldItalic", "OPENSANSBOLD", "Open Sans Condensed Light", "open_sans"],
        ["Arial", "Arial Thin", "Arialthin", "Arial Black", "Arial Narrow"],
        ["Linux Libertine O", "Linux Libertine Display O"],
        ["Black Ops", "Black Ops Extra Bold"],
        ["源ノ角ゴシック", "源ノ角ゴシック Heavy"],
    ],
)
def test_styles_share_their_family(names):
    assert len(set(map(family_key, names))) == 1


def test_family_keys_never_change():
    names = ["Open Sans", "Face 1", "Face 2", "Black Ops", "Black Han", "PT Serif"]
    assert list(map(family_key, names)) == ["open", "face1", "face2", "blackops", "blackhan", "pt"]


@pytest.mark.parametrize(("text", "chosen"), [("a-c0", "0abc"), ("-a", "-a"), ("^a-", "-^a"), ("", "")])
def test_characters_are_letters_and_ranges(text, chosen):
    assert "".join(map(chr, filter(chooser(text), range(128)))) == chosen
