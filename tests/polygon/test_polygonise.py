"""The guarantees of the fit. svgpathtools reads the written SVG, so none of our geometry judges itself."""

import re
from itertools import pairwise

import numpy as np
import pytest
from scipy.spatial import KDTree
from svgpathtools import Arc, Line, parse_path

from vectorark.polygon.polygonise import polygonise
from vectorark.polygon.rounded import to_geometry, write_rounded
from vectorark.polygon.text import count_tokens, parse_polygons
from vectorark.polygon.validate import validate_polygons
from vectorark.svg.drawing import Drawing
from vectorark.svg.write import write_svg

PEN = 'fill="none" stroke="black" stroke-linecap="round" stroke-linejoin="round"'
SPACING = 0.01


def paths_of(svg):
    return [parse_path(data) for data in re.findall(r' d="([^"]*)"', svg)]


def decoded(drawing, text):
    return write_rounded(parse_polygons(text, mend=False), drawing.paints)


def dense_points(path):
    pieces = []
    for segment in path:
        speed = abs(np.diff(segment.point(np.linspace(0, 1, 65)))).max() * 64
        pieces.append(segment.point(np.linspace(0, 1, int(speed / SPACING) + 2)))
    points = np.concatenate(pieces)
    return np.column_stack([points.real, points.imag])


def hausdorff(drawing, text):
    worst = 0
    for source, fit in zip(paths_of(write_svg(drawing)), paths_of(decoded(drawing, text)), strict=True):
        a, b = dense_points(source), dense_points(fit)
        worst = max(worst, KDTree(a).query(b[::5])[0].max(), KDTree(b).query(a[::5])[0].max())
    return worst


def vertices_of(text):
    return [tuple(map(float, vertex.split(","))) for vertex in re.split(r"[ ;\n]", text.replace("~", ""))]


@pytest.mark.parametrize("tolerance", [0.05, 0.2, 1])
@pytest.mark.parametrize("paint", [PEN, 'fill-rule="evenodd"'], ids=["stroke", "fill"])
def test_the_error_bound_holds_after_rounding(drawing_of, scribble, tolerance, paint):
    rng = np.random.default_rng(1)
    for _ in range(20):
        drawing = drawing_of(f'<path d="{scribble(rng).d()}" {paint}/>')
        fit = polygonise(drawing, tolerance)
        assert hausdorff(drawing, fit.text) - SPACING / 2 <= fit.error <= tolerance
        assert validate_polygons(fit.text) == []


def test_smooth_contours_stay_smooth(drawing_of, blob):
    rng = np.random.default_rng(2)
    for _ in range(40):
        drawing = drawing_of(f'<path d="{blob(rng).d()}z"/>')
        text = polygonise(drawing).text
        assert ",-1" not in re.sub(r",-1[0-9.]*,", "", text)
        # A line of a few thousandths has no direction left once its ends are written.
        (path,) = paths_of(decoded(drawing, text))
        segments = [segment for segment in path if abs(segment.end - segment.start) > 0.2]
        for a, b in zip(segments, [*segments[1:], segments[0]], strict=True):
            assert abs(np.angle(b.unit_tangent(0) / a.unit_tangent(1), deg=True)) < 1


def test_corners_stay_sharp_and_in_place(drawing_of):
    rng = np.random.default_rng(3)
    for points in range(3, 12):
        corners = np.resize([100, 30], 2 * points) * np.exp(
            1j * (np.arange(2 * points) * np.pi / points + rng.random())
        )
        drawing = drawing_of(f'<polygon points="{" ".join(f"{z.real},{z.imag}" for z in corners)}"/>')
        vertices = np.array(vertices_of(polygonise(drawing).text))
        assert (vertices[:, 2] == -1).all()
        assert len(vertices) == 2 * points
        assert KDTree(drawing.geometry.segments[:, 0]).query(vertices[:, :2])[0].max() < 0.15


def test_corners_among_curves_stay_sharp(drawing_of, scribble):
    rng, corners = np.random.default_rng(10), 0
    for _ in range(150):
        drawing = drawing_of(f'<path d="{scribble(rng).d()}" {PEN}/>')
        sharp = KDTree([vertex[:2] for vertex in vertices_of(polygonise(drawing).text) if vertex[2] == -1])
        for a, b in pairwise(paths_of(write_svg(drawing))[0]):
            if (
                min(abs(a.end - a.start), abs(b.end - b.start)) > 1
                and (b.unit_tangent(0) / a.unit_tangent(1)).real < 0.85
            ):
                corners += 1
                assert sharp.query([a.end.real, a.end.imag])[0] < 0.15
    assert corners > 200


def polyline(points):
    return " ".join(f"{z.real:.4f},{z.imag:.4f}" for z in points)


def rounded_square(steps):
    corner = 40 + 40j + 20 * np.exp(1j * np.linspace(0, np.pi / 2, steps))
    return polyline(np.concatenate([corner * 1j**k for k in range(4)]))


@pytest.mark.parametrize(
    "body",
    [
        '<circle r="7"/>',
        '<ellipse cx="3" rx="50" ry="50" transform="rotate(33)"/>',
        '<rect width="80" height="80" rx="900"/>',
        '<path d="M30 40A50 50 0 1 1-30-40 50 50 0 1 1 30 40"/>',
        '<path d="M30 40A50 50 0 0 0 40-30 50 50 0 1 0 30 40z"/>',
        '<path d="M50 0C50 27.6 27.6 50 0 50S-50 27.6-50 0-27.6-50 0-50 50-27.6 50 0"/>',
        f'<polygon points="{polyline(100 * np.exp(2j * np.pi * np.arange(10_000) / 10_000))}"/>',
    ],
    ids=["circle", "ellipse", "rect", "halves", "uneven", "cubics", "polygon"],
)
def test_a_circle_is_one_square_however_drawn(drawing_of, body):
    assert polygonise(drawing_of(body)).text == "4,4,60 124,4,60 124,124,60 4,124,60"


@pytest.mark.parametrize(
    "body",
    [
        '<rect width="60" height="60" rx="10"/>',
        '<path d="M0 30V50a10 10 0 0 0 10 10H25 50a10 10 0 0 0 10-10V10A10 10 0 0 0 50 0H10A10 10 0 0 0 0 10z"/>',
        '<rect width="6" height="6" rx="1" transform="rotate(90) scale(-3 3)"/>',
        f'<polygon points="{rounded_square(2500)}"/>',
    ],
    ids=["rect", "path", "transformed", "polygon"],
)
def test_a_rounded_rectangle_has_four_vertices_however_drawn(drawing_of, body):
    assert polygonise(drawing_of(body)).text == "4,4,20 124,4,20 124,124,20 4,124,20"


def test_rounded_rectangles_of_any_size_keep_level_edges_and_equal_corners(drawing_of):
    rng = np.random.default_rng(4)
    for _ in range(100):
        width, height = rng.uniform(20, 100, 2)
        drawing = drawing_of(f'<rect width="{width}" height="{height}" rx="{rng.uniform(1, 9)}"/>')
        xs, ys, ds = zip(*vertices_of(polygonise(drawing).text), strict=True)
        assert (len(xs), len(set(xs)), len(set(ys)), len(set(ds))) == (4, 2, 2, 1)


@pytest.mark.parametrize(
    "data", ["M0 0H30 31 90", "M90 0C70 0 10 0 0 0", "M0 0Q20 0 40 0T90 0", "M0 0A1e6 1e6 0 0 1 90 0"]
)
def test_a_straight_edge_has_two_vertices(drawing_of, data):
    assert polygonise(drawing_of(f'<path d="{data}" stroke="red" stroke-width="4"/>')).text == "~4,64,-1 124,64,-1"


@pytest.mark.parametrize(("degrees", "parts"), [(100, 1), (125, 2), (180, 2), (250, 3), (330, 3)])
def test_a_long_arc_is_split_evenly(drawing_of, degrees, parts):
    end = 50 * np.exp(1j * np.radians(degrees))
    drawing = drawing_of(f'<path d="M50 0A50 50 0 {int(degrees > 180)} 1 {end.real} {end.imag}" {PEN}/>')
    (path,) = paths_of(decoded(drawing, polygonise(drawing).text))
    spans = [abs(segment.delta) for segment in path if isinstance(segment, Arc)]
    assert spans == pytest.approx([degrees / parts] * parts, abs=1.5)


def test_one_picture_gives_one_text(drawing_of, blob):
    rng = np.random.default_rng(5)
    for case in range(40):
        path = blob(rng)
        if case % 2:
            path[0] = Line(path[0].start, path[0].end)
        halves = [half for segment in path for half in segment.split(rng.uniform(0.2, 0.8))]
        start = rng.integers(len(halves))
        redrawn = [
            f'<path d="{path.reversed().d()}"/>',
            f'<path d="{type(path)(*halves[start:], *halves[:start]).d()}z"/>',
            f'<path d="{path.rotated(-40, 0).scaled(0.5).d()}" transform="translate(9 -4) rotate(40)"/>',
        ]
        text = polygonise(drawing_of(f'<path d="{path.d()}z"/>')).text
        assert [polygonise(drawing_of(body)).text for body in redrawn] == [text] * 3


def test_strokes_have_one_direction_and_contours_one_order(drawing_of, scribble):
    rng = np.random.default_rng(6)
    for _ in range(20):
        a, b = scribble(rng), scribble(rng).translated(20 + 5j)
        one, other = f"{a.d()} {b.d()}", f"{b.reversed().d()} {a.reversed().d()}"
        texts = [polygonise(drawing_of(f'<path d="{data}" {PEN}/>')).text for data in (one, other)]
        assert texts[0] == texts[1]


def test_holes_wind_against_their_shape(drawing_of):
    expected = "4,4,-1 124,4,-1 124,124,-1 4,124,-1;34,34,-1 34,94,-1 94,94,-1 94,34,-1"
    for body in '<path d="M1 1H3V3H1zM0 0H4V4H0z" fill-rule="evenodd"/>', '<path d="M0 4H4V0H0zM3 3H1V1H3z"/>':
        assert polygonise(drawing_of(body)).text == expected


def test_decoding_and_fitting_again_stays_put(drawing_of, blob):
    rng = np.random.default_rng(7)
    for _ in range(20):
        drawing = drawing_of(f'<path d="{blob(rng).d()}z"/>')
        first = text = polygonise(drawing).text
        for _ in range(4):
            text = polygonise(Drawing(to_geometry(parse_polygons(text)), drawing.paints)).text
        assert hausdorff(drawing, text) <= 0.3
        assert count_tokens(text) <= count_tokens(first) * 1.05


def test_a_thin_fill_keeps_its_thickness(drawing_of):
    text = polygonise(drawing_of('<path d="M0 0H120V40H0z"/><path d="M0 50.03H120v.08H0z"/>')).text
    ys = [y for _, y, _ in vertices_of(text.splitlines()[1])]
    assert max(ys) - min(ys) == pytest.approx(0.08, abs=0.011)


@pytest.mark.parametrize(
    "data", ["M0 0C100 100 0 100 100 0", "M0 0C150 100-50 100 100 0", "M0 0H100 50", "M0 0C99 0 99 0 9 0"]
)
def test_cusps_loops_and_reversals(drawing_of, data):
    drawing = drawing_of(f'<path d="{data}" {PEN}/>')
    text = polygonise(drawing).text
    assert hausdorff(drawing, text) <= 0.2
    assert len(vertices_of(text)) <= 14


def test_a_dot_is_one_vertex(drawing_of):
    drawing = drawing_of(f'<path d="M0 0H110M55 20h.01M55 40z" {PEN} stroke-width="10"/>')
    assert polygonise(drawing).text == "~9,44,-1 119,44,-1;~64,64,-1;~64,84,-1"


@pytest.mark.parametrize(("noise", "most_vertices"), [(0, 120), (0.02, 400), (0.5, 10_000)])
def test_ten_thousand_segments(drawing_of, noise, most_vertices):
    angles = np.linspace(0, 2 * np.pi, 10_000)
    radii = 50 + 8 * np.sin(9 * angles) + np.random.default_rng(8).uniform(-noise, noise, len(angles))
    drawing = drawing_of(f'<polyline points="{polyline(radii * np.exp(1j * angles))}" {PEN}/>')
    text = polygonise(drawing).text
    assert hausdorff(drawing, text) <= 0.2
    assert len(vertices_of(text)) <= most_vertices


def test_a_looser_tolerance_gives_a_shorter_text(drawing_of, blob):
    rng = np.random.default_rng(9)
    drawings = [drawing_of(f'<path d="{blob(rng).d()}"/>') for _ in range(10)]
    tokens = [sum(count_tokens(polygonise(d, tolerance).text) for d in drawings) for tolerance in (0.05, 0.2, 1)]
    assert tokens[0] > 1.3 * tokens[1] > 1.3**2 * tokens[2]


@pytest.mark.parametrize("tolerance", [0, -1, 5, float("nan")])
def test_a_tolerance_out_of_range_is_named(drawing_of, tolerance):
    with pytest.raises(ValueError, match="tolerance must be"):
        polygonise(drawing_of('<circle r="1"/>'), tolerance)
