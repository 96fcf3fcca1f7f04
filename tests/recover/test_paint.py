import numpy as np
import pytest

from vectorark.metrics.fidelity import mse
from vectorark.metrics.scores import picture_of
from vectorark.recover.paint import recover_paints
from vectorark.svg.drawing import Drawing, concatenate
from vectorark.svg.read.pathdata import parse_path
from vectorark.svg.write import write_svg

NONE = [0, 0, 0, 0]
RED, GREEN, BLUE, BLACK = [200, 30, 30, 255], [30, 160, 60, 255], [20, 60, 220, 255], [0, 0, 0, 255]


def box(left, top, right, bottom):
    return f"M{left} {top}H{right}V{bottom}H{left}Z"


def disc(x, y, r):
    return f"M{x - r} {y}a{r} {r} 0 0 1 {2 * r} 0a{r} {r} 0 0 1 {-2 * r} 0Z"


def drawn(shapes):
    """resvg's picture of (path data, fill, stroke, width) shapes."""
    paths = "".join(
        f'<path d="{d}" fill="#{bytes(fill).hex()}" stroke="#{bytes(stroke).hex()}" stroke-width="{width}"/>'
        for d, fill, stroke, width in shapes
    )
    return picture_of(f'<svg viewBox="0 0 128 128" stroke-linecap="round" stroke-linejoin="round">{paths}</svg>')


def geometry_of(shapes):
    return concatenate([parse_path(shape[0]) for shape in shapes])


def filled(*shapes):
    return [(d, fill, NONE, 0) for d, fill in shapes]


CASES = {
    "nested": filled((disc(64, 64, 60), RED), (disc(64, 64, 55), GREEN), (disc(64, 64, 50), BLUE)),
    "mostly hidden": filled((box(10, 10, 90, 90), RED), (box(20, 20, 80, 80), GREEN), (box(25, 15, 120, 85), BLUE)),
    "hole": filled((box(30, 30, 90, 90), RED), (box(10, 10, 110, 110) + "M40 40V80H80V40Z", BLUE)),
    "white on colour": filled((box(10, 10, 110, 110), RED), (disc(64, 64, 3), [255] * 4)),
    "thin bar": filled((box(10, 60, 110, 61), BLUE)),
    "line": [("M10 20L60 110L118 20", NONE, BLUE, 10)],
    "hairline": [("M10 20L118 90", NONE, BLACK, 0.8)],
    "dot": [("M64 64h0.01", NONE, RED, 12)],
    "ring": [(disc(64, 64, 50), NONE, BLACK, 10.9), ("M40 64H88", NONE, BLACK, 10.9)],
    "crossed rings": [(disc(50, 64, 30), NONE, RED, 4), (disc(78, 64, 30), NONE, BLUE, 6)],
    "fill and stroke": [(box(20, 20, 100, 100), GREEN, BLACK, 5)],
    "open, filled and stroked": [("M20 100L64 20L108 100", GREEN, BLACK, 5)],
    "outline over fills": [
        *filled((disc(64, 64, 50), RED), (disc(50, 50, 8), BLUE)),
        (disc(64, 64, 50), NONE, BLACK, 4),
    ],
}


@pytest.mark.parametrize("shapes", CASES.values(), ids=CASES)
def test_the_artists_paints_come_back(shapes):
    picture, geometry = drawn(shapes), geometry_of(shapes)
    paints = recover_paints(geometry, picture)
    _, fills, strokes, widths = zip(*shapes, strict=True)
    assert paints["fill"].tolist() == list(fills)
    np.testing.assert_allclose(paints["stroke"], strokes, atol=4)
    np.testing.assert_allclose(paints["width"] * (paints["stroke"][:, 3] > 0), widths, atol=0.1)
    assert mse(picture, picture_of(write_svg(Drawing(geometry, paints)))) < 1e-4


def test_peeling_finds_the_colours_when_the_order_is_wrong():
    shapes = CASES["nested"]
    paints = recover_paints(geometry_of(shapes[::-1]), drawn(shapes))
    assert paints["fill"].tolist() == [BLUE, GREEN, RED]


@pytest.mark.parametrize("data", [box(200, 200, 300, 300), "M5 5L5 5", "M5 5L9 9Z", box(-900, -900, 900, 900)])
def test_a_shape_that_the_picture_lacks_is_still_painted(data):
    (paint,) = recover_paints(parse_path(data), drawn(CASES["nested"]))
    assert 255 in (paint["fill"][3], paint["stroke"][3])
