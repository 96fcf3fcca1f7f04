import cmath
import math
import re

import numpy as np
import pytest
import svgpathtools
from lxml import etree
from scipy.spatial import KDTree

import vectorark
from vectorark.metrics.elements import Elements
from vectorark.polygon.polygons import Polygons, make_room
from vectorark.polygon.readable.write import write_readable
from vectorark.polygon.rounded import to_geometry, write_rounded
from vectorark.polygon.text import parse_polygons
from vectorark.svg import affine
from vectorark.svg.drawing import BUTT, FRAME_PAGE, MITER, PAINT, ROUND, Page
from vectorark.svg.geometry.flatten import flatten
from vectorark.svg.reference import render_svg

BLACK, RED, BLUE, CLEAR = (0, 0, 0, 255), (255, 0, 0, 255), (0, 0, 255, 255), (0, 0, 0, 0)
CIRCLE = "34,34,30 94,34,30 94,94,30 34,94,30"


def paint(fill=BLACK, stroke=CLEAR, width=0.0, cap=BUTT, join=MITER):
    return fill, stroke, width, cap, join, 4.0


def box(left, top, right, bottom):
    return f"{left},{top},-1 {right},{top},-1 {right},{bottom},-1 {left},{bottom},-1"


def written(*shapes, page=FRAME_PAGE, tolerance=0.05):
    """The elements for shapes that are polygon text, or that and a paint."""
    texts, paints = zip(*((shape, paint()) if isinstance(shape, str) else shape for shape in shapes), strict=True)
    svg = write_readable(parse_polygons("\n".join(texts)), np.array(list(paints), PAINT), page, tolerance)
    return svg.splitlines()[1:-1]


def rewritten(content, tolerance=0.1):
    """The one element that an artist's becomes, by way of the fitter."""
    drawing = vectorark.normalise(f'<svg viewBox="0 0 100 100">{content}</svg>')
    polygons = parse_polygons(vectorark.to_polygons(drawing, 0.05))
    (element,) = etree.fromstring(write_readable(polygons, drawing.paints, drawing.page, tolerance))
    return element


def polygons_of(shapes):
    """From a list of (vertices, closed) for each shape."""
    contours = [contour for shape in shapes for contour in shape]
    return Polygons(
        np.concatenate([np.reshape(v, (-1, 3)) for v, _ in contours] or [np.zeros((0, 3))]).astype(float),
        np.cumsum([0] + [len(v) for v, _ in contours]),
        np.array([closed for _, closed in contours], bool),
        np.cumsum([0] + [len(shape) for shape in shapes]),
    )


def random_contour(rng, centre, radius, closed=True):
    """A blob, whose corners are sharp, slightly round, or so round that the arcs nearly meet."""
    count = rng.integers(3, 16)
    turns = (np.arange(count) + rng.uniform(-0.3, 0.3, count)) / count
    z = centre + radius * (1 - rng.choice([0, 0.1, 0.6]) * rng.random(count)) * np.exp(2j * math.pi * turns)
    room = np.minimum(abs(z - np.roll(z, 1)), abs(z - np.roll(z, -1))) / 2
    v = np.stack([z.real, z.imag, room * rng.choice([-1, 0.02, 0.4, 0.99, 1], count, p=[0.1, 0.1, 0.1, 0.3, 0.4])], 1)
    make_room(v, closed)
    return v, closed


def apart(a, b):
    """At a pixel to a unit. Drawn larger, because resvg's own strokes are off by up to a quarter of a pixel."""
    difference = render_svg(a.encode(), 512).astype(int) - render_svg(b.encode(), 512)
    return np.abs(difference.reshape(128, 4, 128, 4, 4).mean(axis=(1, 3))).max()


@pytest.mark.parametrize(
    ("shape", "element"),
    [
        (CIRCLE, '<circle cx="64" cy="64" r="30"/>'),
        (box(0, 0, 50, 20.5), '<rect width="50" height="20.5"/>'),
        ("10,10,-1 30,10,-1 50,10.02,-1 50,30,-1 10,30,-1", '<rect x="10" y="10.01" width="40" height="19.99"/>'),
        ("10,10,4 50,10,4 50,30,4 10,30,4", '<rect x="10" y="10" width="40" height="20" rx="4"/>'),
        ("10,10,10 50,10,10 50,30,10 10,30,10", '<rect x="10" y="10" width="40" height="20" rx="10"/>'),
        ("10,10,0.05 50,10,0.05 50,30,0.05 10,30,0.05", '<rect x="10" y="10" width="40" height="20"/>'),
        ("10,10,-1 50,30,-1 50,10,-1 10,30,-1", '<polygon points="10,10 50,30 50,10 10,30"/>'),
        ("~10,10,-1 50,10,-1 30,40,-1", '<polygon points="30,40 10,10 50,10"/>'),
        ("60,60,0.1 60.2,60,0.1 60.2,60.2,0.1 60,60.2,0.1", '<circle cx="60.1" cy="60.1" r="0.1"/>'),
        (
            ("~10,10,-1 20,15,-1 50,30,-1", paint(RED, BLUE, 1, ROUND, ROUND)),
            '<line x1="10" y1="10" x2="50" y2="30" stroke="#00f" stroke-linecap="round"/>',
        ),
        (
            ("~1,1,-1 5,1,-1 3,4,-1", paint(CLEAR, (1, 2, 3, 128), 2.5)),
            '<polyline points="1,1 5,1 3,4" fill="none" stroke="#010203" stroke-opacity="0.5" stroke-width="2.5"/>',
        ),
        ((CIRCLE, paint(RED, BLACK, 1, ROUND, ROUND)), '<circle cx="64" cy="64" r="30" fill="#f00" stroke="#000"/>'),
    ],
)
def test_basic_shapes(shape, element):
    (found,) = written(shape)
    assert sorted(re.split('[ "]', found)) == sorted(re.split('[ "]', element))


@pytest.mark.parametrize(
    "content",
    [
        '<circle cx="40" cy="50" r="33"/>',
        '<ellipse cx="50" cy="40" rx="45" ry="20"/>',
        '<ellipse cx="50" cy="40" rx="8" ry="30"/>',
        '<ellipse cx="50" cy="50" rx="40" ry="15" transform="rotate(30 50 50)"/>',
        '<rect x="20" y="30" width="60" height="40" rx="8" transform="rotate(-20 50 50)"/>',
    ],
)
def test_an_artists_shape_comes_back(content):
    artist, element = etree.fromstring(content), rewritten(content)
    assert (etree.QName(element).localname, element.keys()) == (artist.tag, artist.keys())
    for name, value in artist.items():
        found, wanted = ([float(n) for n in re.findall(r"[-\d.]+", text)] for text in (element.get(name), value))
        assert found == pytest.approx(wanted, abs=0.1)


@pytest.mark.parametrize(
    ("data", "commands"),
    [
        ("M10 80C20 10 60 10 90 60Z", "C"),
        ("M10 50C30 10 60 90 90 50V90H10Z", "CHVV"),
        ("M20 50A30 30 0 1 1 50 80Z", "A"),
        ("M10 10H70A20 20 0 0 1 90 30V90H10Z", "AHHVV"),
        ("M10 10H60A30 30 0 0 1 60 70H10Z", "AHHV"),
    ],
)
def test_an_artists_segments_come_back(data, commands):
    path = svgpathtools.parse_path(rewritten(f'<path d="{data}"/>').get("d"))
    kinds = {svgpathtools.Arc: "A", svgpathtools.CubicBezier: "C"}
    found = [
        kinds.get(type(piece))
        or ("H" if piece.start.imag == piece.end.imag else "V" * (piece.start.real == piece.end.real))
        for piece in path
    ]
    assert "".join(sorted(found)) == commands
    assert len(path) == len(svgpathtools.parse_path(data))


def test_slack_beside_arcs_is_absorbed():
    (path,) = written(
        ("~10,60,-1 10,10,49.9 110,10,49.9 110,60,-1", paint(CLEAR, BLACK, 1, ROUND, ROUND)), tolerance=0.1
    )
    assert re.findall("[A-Z]", path) == ["M", "A"]


def test_a_round_hole_is_two_halves_wound_the_other_way():
    (path,) = written(f"{box(4, 4, 124, 124)};34,34,30 34,94,30 94,94,30 94,34,30")
    assert path.endswith('ZM34 64A30 30 0 0 0 94 64A30 30 0 0 0 34 64Z"/>')


@pytest.mark.parametrize("degrees", [170, 178, 179.7, 180, 180.3, 182, 270, 335])
def test_one_arc_stays_on_its_circle_however_it_is_rounded(degrees):
    centre, radius, step = 63.377 + 61.123j, 41.237, math.radians(degrees) / 4
    ends = [centre + cmath.rect(radius, 0.4 + k * step) for k in (0, 4)]
    corners = [centre + cmath.rect(radius / math.cos(step / 2), 0.4 + (k + 0.5) * step) for k in range(4)]
    d = [-1, *[radius * math.tan(step / 2)] * 4, -1]
    v = [(z.real, z.imag, reach) for z, reach in zip([ends[0], *corners, ends[1]], d, strict=True)]
    svg = write_readable(polygons_of([[(v, False)]]), np.array([paint(CLEAR, RED, 1)], PAINT), FRAME_PAGE, 0.05)
    (arc,) = svgpathtools.parse_path(etree.fromstring(svg)[0].get("d"))
    assert [abs(arc.point(t) - centre) for t in np.linspace(0, 1, 9)] == pytest.approx([radius] * 9, abs=0.05)


def outline_of(svg, spacing):
    """Points along the one element, as svgpathtools reads it."""
    (path,), (attributes,) = svgpathtools.svgstr2paths(svg)
    points = np.concatenate(
        [piece.point(np.linspace(0, 1, int(3 * piece.length(error=1e-3) / spacing) + 2)) for piece in path]
    )
    if "transform" in attributes:
        degrees, x, y = map(float, re.findall(r"[-\d.]+", attributes["transform"]))
        points = (points - complex(x, y)) * cmath.rect(1, math.radians(degrees)) + complex(x, y)
    return np.stack([points.real, points.imag], 1)


@pytest.mark.parametrize("seed", range(6))
def test_no_outline_moves_by_more_than_the_tolerance(seed):
    rng = np.random.default_rng(seed)
    for _ in range(8):
        tolerance, closed = rng.choice([0.03, 0.1, 0.4]), rng.random() < 0.7
        polygons = polygons_of([[random_contour(rng, 64 + 64j, rng.choice([1, 5, 30]), closed)]])
        svg = write_readable(polygons, np.array([paint(CLEAR, RED, 1, ROUND, ROUND)], PAINT), FRAME_PAGE, tolerance)
        corners = flatten(to_geometry(polygons), tolerance / 100)[0]
        along = np.append(0, np.hypot(*np.diff(corners, axis=0).T).cumsum())
        places = np.append(np.arange(0, along[-1], tolerance / 4), along[-1])
        wanted, found = np.stack([np.interp(places, along, c) for c in corners.T], 1), outline_of(svg, tolerance / 4)
        assert max(KDTree(wanted).query(found)[0].max(), KDTree(found).query(wanted)[0].max()) <= 1.02 * tolerance


@pytest.mark.parametrize("seed", range(20))
def test_the_picture_does_not_change(seed):
    rng = np.random.default_rng(seed)
    colours = [BLACK, RED, RED, BLUE, (255, 0, 0, 100)]
    shapes, paints = [], []
    for _ in range(30):
        count, radius = rng.integers(1, 4), rng.choice([4, 8, 40])
        shapes.append(
            [random_contour(rng, complex(*rng.uniform(-20, 148, 2)), radius, rng.random() < 0.8) for _ in range(count)]
        )
        stroke = colours[rng.integers(5)] if rng.random() < 0.3 else CLEAR
        paints.append(paint([*colours, CLEAR][rng.integers(6)], stroke, rng.uniform(0.5, 3), *rng.integers(3, size=2)))
    page = Page((128, 96), (0, 0, 128, 96), affine.scaling(0.9, 5, -7))
    polygons, paints = polygons_of(shapes), np.array(paints, PAINT)
    svg = write_readable(polygons, paints, page, 0.05)
    assert len(svg.splitlines()) < 30
    assert apart(svg, write_rounded(polygons, paints, page)) <= 40


BIG = (box(10, 10, 90, 90), paint(RED))
BIG_WRITTEN = '<rect x="10" y="10" width="80" height="80" fill="#f00"/>'


@pytest.mark.parametrize(
    "shapes",
    [
        [box(20, 20, 30, 30), BIG],
        [BIG, BIG],
        [BIG, (box(20, 20, 30, 30), paint((0, 0, 0, 1), (0, 0, 0, 2), 4))],
        [BIG, (box(20, 20, 30, 30), paint(RED))],
        [BIG, (box(20, 20, 30, 30), paint((255, 0, 0, 90)))],
        [BIG, (box(20, 20, 30, 30), paint(CLEAR, BLUE, 0))],
        [BIG, box(130, 20, 150, 30), box(20, -9, 30, -1)],
        [BIG, "20,20,-1 50,70,-1", "~40,40,-1"],
        [(f"{BIG[0]};{box(140, 0, 150, 9)}", paint(RED))],
    ],
)
def test_what_cannot_be_seen_is_dropped(shapes):
    assert written(*shapes) == [BIG_WRITTEN]


def test_a_covered_hole_or_stroke_is_dropped():
    holed = "5,5,-1 95,5,-1 95,95,-1 5,95,-1;20,20,-1 20,30,-1 30,30,-1 30,20,-1"
    assert written(holed, BIG) == ['<rect x="5" y="5" width="90" height="90"/>', BIG_WRITTEN]
    frame = f"{box(0, 0, 100, 100)};20,20,-1 20,80,-1 80,80,-1 80,20,-1"
    assert written((BIG[0], paint(RED, BLUE, 2)), frame)[0] == BIG_WRITTEN


@pytest.mark.parametrize(
    "shapes",
    [
        [box(20, 20, 30, 30), (BIG[0], paint((255, 0, 0, 254)))],
        [BIG, box(20, 20.01, 80, 20.04), box(20.01, 30, 20.04, 80)],
        [BIG, (box(0, 0, 50.5, 100), paint(BLUE)), box(50.5, 0, 100, 100)],
        [f"{box(0, 0, 9, 9)};{box(20, 20, 60, 60)}", box(20, 20, 60, 60)],
        [BIG, (box(20, 20, 60, 60), paint(BLUE)), (box(30, 30, 40, 40), paint(RED))],
    ],
    ids=["under glass", "hairlines", "under a seam", "over a dropped contour", "the colour of a lower layer"],
)
def test_what_barely_shows_is_kept(shapes):
    assert len(written(*shapes)) == len(shapes)


def test_the_page_decides_what_is_seen_and_not_the_frame():
    page = Page((400, 100), (0, 0, 400, 100), affine.scaling(1, 100, 0))
    assert written(box(-90, 10, -80, 20), box(10, 110, 20, 120), page=page) == [
        '<rect x="10" y="10" width="10" height="10"/>'
    ]


def test_neighbours_come_together_and_overlaps_keep_their_order():
    lefts = [5, 100, 20, 85, 35, 97]
    elements = written(*((box(left, 10, left + 10, 20), paint((left, 0, 0, 255))) for left in lefts))
    assert [int(etree.fromstring(element).get("x")) for element in elements] == [5, 20, 35, 85, 100, 97]


@pytest.mark.parametrize(("side", "radius"), [(16, "3.763"), (448, "105.36"), (8000, "1881")])
def test_numbers_suit_the_page(side, radius):
    page = Page((side, side), (0, 0, side, side), affine.scaling(side / 127.56))
    assert etree.fromstring(written(CIRCLE, page=page)[0]).get("r") == radius


def test_no_shapes_give_an_empty_page_and_a_note_stays_a_comment():
    page = Page((300, 20), (0, 0, 300, 20), np.eye(3))
    root = etree.fromstring(write_readable(polygons_of([]), np.zeros(0, PAINT), page, 0.1, "a---><b/>\0\n-"))
    assert root.attrib == {"width": "300", "height": "20", "viewBox": "0 0 300 20"}
    assert [child.tag for child in root] == [etree.Comment]


def test_a_dot_is_kept_where_its_caps_show_it():
    assert written(("~40,40,-1", paint(CLEAR, RED, 4))) == []
    assert written(("~40,40,-1", paint(CLEAR, RED, 4, ROUND))) == [
        '<line x1="40" y1="40" x2="40" y2="40" stroke="#f00" stroke-width="4" stroke-linecap="round"/>'
    ]


@pytest.mark.parametrize("seed", range(10))
def test_any_numbers_give_a_valid_file(seed):
    rng = np.random.default_rng(seed)
    values = [0, 10, 10, 10.001, 50, 50, 90, 120, -1, 3000, 1e30, math.nan]
    chances = np.array([9] * 9 + [1, 0.3, 0.3]) / 82.6
    shapes = [
        [(rng.choice(values, (rng.integers(6), 3), p=chances), rng.random() < 0.5) for _ in range(rng.integers(3))]
        for _ in range(40)
    ]
    paints = [
        paint((9, 9, 9, 50), (9, 99, 9, 50), rng.choice([0, 2, math.nan]), *rng.integers(3, size=2)) for _ in shapes
    ]
    svg = write_readable(polygons_of(shapes), np.array(paints, PAINT), FRAME_PAGE, 0.05)
    assert not re.search("nan|inf", svg)
    assert Elements(svg.encode()).render(16).any()
