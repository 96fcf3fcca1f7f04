import cv2
import numpy as np
import pytest

from vectorark.polygon.polygons import Polygons
from vectorark.polygon.rounded import write_rounded
from vectorark.polygon.text import parse_polygons, write_polygons
from vectorark.recover.page import page_colour
from vectorark.recover.recovery import recover
from vectorark.svg.drawing import BEVEL, BUTT, MITER, PAINT, ROUND, SQUARE
from vectorark.svg.geometry.rasterise import over
from vectorark.svg.reference import render_svg

NONE, WHITE, CREAM = (0, 0, 0, 0), (255, 255, 255, 255), (250, 235, 190, 255)
RED, GREEN, BLUE, BLACK = (200, 30, 30, 255), (30, 160, 60, 255), (20, 60, 220, 255), (0, 0, 0, 255)


def box(left, top, right, bottom, d=-1):
    return " ".join(f"{x:g},{y:g},{d}" for x, y in [(left, top), (right, top), (right, bottom), (left, bottom)])


def disc(x, y, r):
    return box(x - r, y - r, x + r, y + r, r)


def line(*points):
    return "~" + " ".join(f"{x},{y},-1" for x, y in points)


def shape(text, fill=NONE, stroke=NONE, width=0, cap=ROUND, join=ROUND, limit=4):
    return text, (fill, stroke, width, cap, join, limit)


def render(polygons, paints, page=NONE, size=448):
    """By resvg."""
    rgba = render_svg(write_rounded(polygons, paints).encode(), size)
    return cv2.cvtColor(over(rgba, page[:3]), cv2.COLOR_RGB2RGBA) if page[3] else rgba


def drawn(shapes, page=NONE, size=448):
    texts, paints = zip(*shapes, strict=True)
    return render(parse_polygons("\n".join(texts)), np.array(list(paints), PAINT), page, size)


def recovered(shapes, rgba):
    return recover(parse_polygons("\n".join(text for text, _ in shapes)), rgba)


def paints_by_text(polygons, paints):
    return dict(zip(write_polygons(polygons).splitlines(), paints, strict=True))


def error(a, b):
    return np.square((a.astype(float) - b) / 255).mean()


def assert_paints(shapes, result, levels=1, units=0.1):
    found = paints_by_text(*result)
    assert len(found) == len(shapes)
    for text, (fill, stroke, width, cap, join, _) in shapes:
        np.testing.assert_allclose([found[text]["fill"], found[text]["stroke"]], [fill, stroke], atol=levels)
        assert found[text]["width"] == pytest.approx(width, abs=units)
        assert (found[text]["cap"], found[text]["join"]) == (cap, join)


ZIGZAG = line((20, 100), (50, 30), (80, 100), (108, 40))
CASES = {
    "nested": [shape(disc(64, 64, 60), RED), shape(disc(64, 64, 55), GREEN), shape(disc(64, 64, 50), BLUE)],
    "mostly hidden": [
        shape(box(10, 10, 90, 90), RED),
        shape(box(20, 20, 80, 80), GREEN),
        shape(box(25, 15, 120, 85), BLUE),
    ],
    "large on small": [shape(disc(20, 64, 12), RED), shape(box(20, 10, 120, 120), BLUE)],
    "hole": [
        shape(box(30, 30, 90, 90), RED),
        shape(box(10, 10, 110, 110) + ";40,40,-1 40,80,-1 80,80,-1 80,40,-1", BLUE),
    ],
    "white on colour": [shape(box(10, 10, 110, 110), RED), shape(disc(64, 64, 3), WHITE)],
    "thin bar": [shape(box(10, 60, 110, 62), BLUE)],
    "line": [shape(ZIGZAG, NONE, BLUE, 10)],
    "butt and miter": [shape(ZIGZAG, NONE, BLUE, 10, BUTT, MITER)],
    "square and bevel": [shape(ZIGZAG, NONE, BLUE, 10, SQUARE, BEVEL)],
    "dot": [shape(line((64, 64), (64.01, 64)), NONE, RED, 12)],
    "ring": [shape(disc(64, 64, 50), NONE, BLACK, 10.9), shape(line((40, 64), (88, 64)), NONE, BLACK, 10.9)],
    "crossed rings": [shape(disc(50, 64, 30), NONE, RED, 4), shape(disc(78, 64, 30), NONE, BLUE, 6)],
    "fill and stroke": [shape(box(20, 20, 100, 100), GREEN, BLACK, 5, ROUND, MITER)],
    "small fill and stroke": [shape(disc(64, 64, 4), GREEN, BLUE, 3)],
    "open, filled and stroked": [shape(line((20, 100), (64, 20), (108, 100)), GREEN, BLACK, 5)],
    "line under a fill": [shape(line((10, 64), (118, 64)), NONE, RED, 6), shape(disc(64, 64, 20), BLUE)],
    "lines that meet": [
        shape(line((20, 20), (64, 64)), NONE, BLACK, 10),
        shape(line((64, 64), (110, 64)), NONE, BLACK, 10),
    ],
}
EVERY_CASE = pytest.mark.parametrize("shapes", CASES.values(), ids=CASES)


@EVERY_CASE
@pytest.mark.parametrize("page", [NONE, WHITE, CREAM], ids=["transparent", "white", "cream"])
def test_the_artists_paint_and_order_come_back(shapes, page):
    rgba = drawn(shapes, page)
    result = recovered(shapes[::-1], rgba)
    assert tuple(page_colour(rgba)) == page
    assert_paints(shapes, result)
    assert error(render(*result, page), rgba) < 1e-4


@EVERY_CASE
def test_blur_and_jpeg_add_no_stroke_and_change_little(shapes):
    blurred = cv2.GaussianBlur(drawn(shapes, WHITE, 256)[..., 2::-1], (0, 0), 1)
    jpeg = cv2.imdecode(cv2.imencode(".jpg", blurred, [cv2.IMWRITE_JPEG_QUALITY, 70])[1], cv2.IMREAD_COLOR)
    polygons, paints = recovered(shapes[::-1], cv2.cvtColor(jpeg, cv2.COLOR_BGR2RGBA))
    found = paints_by_text(polygons, paints)
    for text, (fill, stroke, width, *_) in shapes:
        assert found[text]["width"] == pytest.approx(width, abs=0.3)
        assert (found[text]["fill"][3], found[text]["stroke"][3]) == (fill[3], stroke[3])
    assert error(render(polygons, paints, WHITE), drawn(shapes, WHITE)) < 5e-4


@pytest.mark.parametrize("size", [24, 64, 1500])
def test_any_size_of_picture_will_do(size):
    shapes = CASES["ring"]
    assert_paints(shapes, recovered(shapes, drawn(shapes, NONE, size)), levels=4, units=40 / size + 0.05)


def test_a_hairline_keeps_its_ink():
    shapes = [shape(line((10, 20), (118, 90)), NONE, BLACK, 0.8)]
    assert error(render(*recovered(shapes, drawn(shapes, WHITE)), WHITE), drawn(shapes, WHITE)) < 1e-4


def test_white_art_on_a_transparent_page():
    shapes = [shape(disc(40, 40, 30), WHITE), shape(disc(90, 90, 25), NONE, WHITE, 6)]
    assert_paints(shapes, recovered(shapes, drawn(shapes)))


@pytest.mark.parametrize("page", [NONE, WHITE], ids=["transparent", "white"])
def test_translucent_paint_over_two_colours(page):
    shapes = [shape(box(10, 10, 70, 118), RED), shape(disc(70, 64, 40), (20, 60, 220, 128))]
    result = recovered(shapes[::-1], drawn(shapes, page))
    assert_paints(shapes, result, levels=3)
    assert error(render(*result, page), drawn(shapes, page)) < 1e-4


def test_translucent_paint_on_a_transparent_page():
    shapes = [shape(disc(44, 44, 30), (200, 30, 30, 100)), shape(line((20, 110), (110, 100)), NONE, (0, 0, 0, 160), 8)]
    assert_paints(shapes, recovered(shapes, drawn(shapes)), levels=3)


def test_an_outline_is_drawn_once():
    shapes = [shape(disc(64, 64, 50), RED), shape(disc(50, 50, 8), BLUE), shape(disc(64, 64, 50), NONE, BLACK, 4)]
    polygons, paints = recovered(shapes[::-1], drawn(shapes))
    assert np.count_nonzero(paints["stroke"][:, 3]) == 1
    assert error(render(polygons, paints), drawn(shapes)) < 1e-4


def test_a_dot_drawn_as_a_thick_ring_has_no_hole():
    shapes = [shape(disc(64, 64, 3), BLACK, BLACK, 11)]
    assert render(*recovered(shapes, drawn(shapes)))[224, 224, 3] == 255


@pytest.mark.parametrize("seed", range(4))
def test_a_heap_too_large_to_search_is_put_in_order(seed):
    rng = np.random.default_rng(seed)
    places = zip(*rng.integers(28, 100, (2, 40)), rng.integers(6, 24, 40), strict=True)
    shapes = [shape(disc(*place), (*rng.integers(0, 256, 3), 255)) for place in places]
    rgba = drawn(shapes, WHITE)
    assert error(render(*recovered([shapes[i] for i in rng.permutation(40)], rgba), WHITE), rgba) < 1e-4


def test_shapes_keep_their_order_where_the_picture_does_not_tell():
    shapes = [shape(disc(20, 20, 5), RED), shape(disc(64, 64, 10), BLUE), shape(disc(90, 64, 25), BLUE)]
    assert list(paints_by_text(*recovered(shapes, drawn(shapes)))) == [text for text, _ in shapes]


def test_misplaced_shapes_get_pure_colours():
    moved = [shape(disc(64.5, 64, 60), RED), shape(disc(64, 63.5, 55), GREEN), shape(disc(63.5, 64.5, 50), BLUE)]
    assert_paints(moved, recovered(moved[::-1], drawn(CASES["nested"])))


@pytest.mark.parametrize(
    "text",
    [box(200, 200, 300, 300), "5,5,-1", "~5,5,-1", "5,5,-1 9,9,-1", box(-999999, -900, 999999, 900), disc(8, 8, 7)],
)
@pytest.mark.parametrize("page", [NONE, WHITE], ids=["transparent", "white"])
def test_a_shape_that_the_picture_lacks_does_no_harm(text, page):
    rgba = drawn(CASES["nested"], page)
    polygons, paints = recovered([*CASES["nested"], shape(text)], rgba)
    assert len(paints) == 4
    assert error(render(polygons, paints, page), rgba) < 1e-4


def test_a_shape_repeated_hundreds_of_times():
    bottom, middle, top = CASES["nested"]
    rgba = drawn(CASES["nested"], WHITE)
    polygons, paints = recovered([top, *[middle] * 300, bottom], rgba)
    assert error(render(polygons, paints, WHITE), rgba) < 5e-4


def test_no_shapes_get_no_paints():
    nothing = Polygons(np.zeros((0, 3)), np.zeros(1, np.int64), np.zeros(0, bool), np.zeros(1, np.int64))
    assert len(recover(nothing, np.zeros((8, 8, 4), np.uint8))[1]) == 0


@pytest.mark.parametrize("picture", [np.zeros((8, 9, 4), np.uint8), np.zeros((8, 8, 3), np.uint8), np.zeros((8, 8, 4))])
def test_another_kind_of_picture_is_refused(picture):
    with pytest.raises(ValueError, match="square uint8 RGBA"):
        recovered(CASES["nested"], picture)
