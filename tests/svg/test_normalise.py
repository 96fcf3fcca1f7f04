"""Whole files against Chromium's pictures, the reasons for rejection, and what the render check can see."""

import csv
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import vectorark
from vectorark.rejection import Reason, Rejected
from vectorark.svg.check import mismatch
from vectorark.svg.normalise import normalise
from vectorark.svg.read.scene import read_scene
from vectorark.svg.reference import render_svg

CASES = Path(__file__).parents[1] / "cases"
with (CASES / "traits.tsv").open(encoding="utf-8") as table:
    NAMES = [row["case"] for row in csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)]
UNSUPPORTED = {"text": Reason.TEXT, "gradient": Reason.GRADIENT, "image": Reason.BITMAP}
SQUARE = '<rect x="10" y="10" width="50" height="50" fill="red" {}/>'
DISC = '<circle cx="60" cy="60" r="30" fill="blue" {}/>'
BLUR = '<filter id="f"><feGaussianBlur stdDeviation="3"/></filter>'


def svg(body: str, root: str = "") -> bytes:
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100" {root}>{body}</svg>'.encode()


def differing_blocks(markup: str, picture: Path) -> int:
    """Blocks of 2×2 pixels that differ, in all four, by more than 24 levels."""
    image = render_svg(markup.encode(), 256).astype(int)
    on_white = image[..., :3] + 255 - image[..., 3:]
    apart = np.abs(on_white - np.asarray(Image.open(picture).convert("RGB"))).max(axis=2) > 24
    return int((apart[1:, 1:] & apart[:-1, 1:] & apart[1:, :-1] & apart[:-1, :-1]).sum())


def test_every_case_is_listed_with_a_picture():
    assert sorted(NAMES) == sorted(file.name for file in CASES.glob("*.svg*"))
    assert {Path(name).stem for name in NAMES} == {file.stem for file in CASES.glob("*.png")}


@pytest.mark.parametrize("name", [name for name in NAMES if not name.startswith("unsupported-")])
def test_a_flat_case_matches_chromium_in_both_forms(name):
    drawing, picture = normalise((CASES / name).read_bytes()), (CASES / name).with_suffix(".png")
    normal = vectorark.to_svg(drawing)
    assert vectorark.validate_normal_form(normal) == []
    assert differing_blocks(normal, picture) <= 100
    assert differing_blocks(vectorark.from_polygons(vectorark.to_polygons(drawing), drawing), picture) <= 100


@pytest.mark.parametrize(("kind", "reason"), UNSUPPORTED.items())
def test_an_unsupported_case_is_rejected_by_name(kind, reason):
    with pytest.raises(Rejected) as rejection:
        normalise((CASES / f"unsupported-{kind}.svg").read_bytes())
    assert rejection.value.reason is reason


REJECTED = {
    "nothing": (svg(""), Reason.BLANK),
    "off the page": (svg(SQUARE.format('transform="translate(200)"')), Reason.BLANK),
    "no area": (b'<svg width="0" height="9"><rect width="9" height="9"/></svg>', Reason.BLANK),
    "text in a clip": (
        svg('<clipPath id="c"><text y="50">A</text></clipPath>' + SQUARE.format('clip-path="url(#c)"')),
        Reason.TEXT,
    ),
    "a span that shows": (svg('<text y="50" fill="none"><tspan fill="red">A</tspan></text>'), Reason.TEXT),
    "large text from below": (svg('<text y="140" style="font:90px serif">A</text>' + SQUARE.format("")), Reason.TEXT),
    "HTML": (svg('<foreignObject width="90" height="90"><p>A</p></foreignObject>'), Reason.TEXT),
    "linked bitmap": (svg('<image href="a.png" width="9" height="9"/>'), Reason.BITMAP),
    "pattern": (svg('<pattern id="p"/>' + SQUARE.format('style="fill:url(#p)"')), Reason.PATTERN),
    "gradient in a mask": (
        svg(
            '<linearGradient id="g"><stop stop-color="#fff"/><stop offset="1"/></linearGradient>'
            '<mask id="m"><rect width="70" height="70" fill="url(#g)"/></mask>' + SQUARE.format('mask="url(#m)"')
        ),
        Reason.GRADIENT,
    ),
    "blur": (svg(BLUR + SQUARE.format('filter="url(#f)"')), Reason.FILTER),
    "noise from nothing": (
        svg('<filter id="f"><feTurbulence/></filter><rect width="90" height="90" fill="none" filter="url(#f)"/>'),
        Reason.FILTER,
    ),
    "a shadow that resvg ignores": (
        svg(SQUARE.format('style="filter:drop-shadow(8px 8px oklch(.5 .2 30))"')),
        Reason.FILTER,
    ),
    "multiply": (svg(SQUARE.format("") + DISC.format('style="mix-blend-mode:multiply"')), Reason.BLEND_MODE),
    "a blend that resvg ignores": (
        svg(SQUARE.format("") + DISC.format('style="mix-blend-mode:plus-lighter"')),
        Reason.BLEND_MODE,
    ),
    "SMIL": (svg('<circle r="9"><animate attributeName="r" to="40" dur="1s"/></circle>'), Reason.ANIMATION),
    "CSS animation": (svg(SQUARE.format('style="animation:spin 1s"')), Reason.ANIMATION),
    "use of another file": (svg('<use href="other.svg#a"/>'), Reason.EXTERNAL_REFERENCE),
    "viewer's width": (svg("<style>@media (min-width:9px){*{fill:red}}</style>"), Reason.UNSUPPORTED_STYLE),
    "viewer's units": (svg('<rect width="50vw" height="9"/>'), Reason.UNSUPPORTED_STYLE),
    "rounded page": (svg(SQUARE.format(""), 'style="border-radius:50%"'), Reason.UNSUPPORTED_STYLE),
    "perspective": (svg(SQUARE.format('style="transform:rotateY(40deg)"')), Reason.UNSUPPORTED_STYLE),
    "a shape that overflows resvg": (svg('<circle r="1e9"/>'), Reason.BAD_GEOMETRY),
    "a page as thin as a line": (svg(SQUARE.format(""), 'width="256" height="1e-9"'), Reason.BAD_GEOMETRY),
    "huge number": (svg('<circle r="1e99"/>'), Reason.BAD_GEOMETRY),
}


@pytest.mark.parametrize(("data", "reason"), REJECTED.values(), ids=REJECTED)
def test_what_cannot_be_represented_has_its_own_reason(data, reason):
    with pytest.raises(Rejected) as rejection:
        normalise(data)
    assert rejection.value.reason is reason


@pytest.mark.parametrize(
    "hidden",
    [
        '<text y="40" font-size="3" x="30">A</text>',
        '<image href="a.png" x="20" y="20" width="9" height="9"/>',
        '<pattern id="p"/><circle cx="30" cy="30" r="9" fill="url(#p)"/>',
    ],
)
def test_what_cannot_be_represented_may_lie_under_an_opaque_shape(hidden):
    assert normalise(svg(hidden + SQUARE.format(""))).to_bytes() == normalise(svg(SQUARE.format(""))).to_bytes()


DETAILS = {
    "hairline": '<path d="M70 10V90" stroke="#000" stroke-width=".15"/>',
    "small dot": '<circle cx="80" cy="80" r=".5"/>',
    "small dot on colour": '<circle cx="30" cy="30" r=".6" fill="#800"/>',
    "pale shape": '<rect x="70" y="70" width="20" height="20" fill="#000" opacity=".04"/>',
    "near colour": '<rect x="20" y="20" width="20" height="20" fill="#f20000"/>',
    "white on nothing": '<rect x="70" y="70" width="20" height="20" fill="#fff"/>',
}


@pytest.mark.parametrize("detail", DETAILS.values(), ids=DETAILS)
def test_the_render_check_sees_a_detail_that_is_missing_or_added(detail):
    plain, detailed = svg(SQUARE.format("")), svg(SQUARE.format("") + detail)
    assert mismatch(normalise(detailed), detailed.decode().replace("<svg ", '<svg width="100" height="100" ')) is None
    assert mismatch(normalise(plain), read_scene(detailed).reference) is not None
    assert mismatch(normalise(detailed), read_scene(plain).reference) is not None


def test_an_ordinary_file_reaches_resvg_as_it_was_written():
    body = '<style>.a{fill:blue}</style><g transform="rotate(9)"><rect class="a" width="50%" height="9"/></g>'
    assert body in read_scene(svg(body)).reference
