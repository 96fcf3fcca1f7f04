import numpy as np
import pytest
from pictures import WHITE, damaged, drawn, error_of

from vectorark.polygon.text import parse_polygons
from vectorark.recover.candidate import Candidate
from vectorark.recover.picture import examine, rendered
from vectorark.recover.refine import refine
from vectorark.svg.drawing import PAINT, ROUND

UNIT = 1.28  # frame units to one of a scene's
PAGE = "0,0,-1 128,0,-1 128,128,-1 0,128,-1\n"


def refined(body, text, fill=(0, 0, 0, 0), stroke=(0, 0, 0, 0), width=0, spoil=np.asarray):
    """The shape's vertices and paint, in the scene's units, after refining `text` on a white page."""
    picture = examine(spoil(drawn(WHITE + body)))
    paints = np.array([((255,) * 4, (0,) * 4, 0, 0, 0, 4), (fill, stroke, width, ROUND, ROUND, 4)], PAINT)
    result = refine(Candidate(parse_polygons(PAGE + text), paints, picture.page), picture)
    return result.polygons.vertices[4:] / UNIT, result.paints[1]


@pytest.mark.parametrize(("spoil", "slack"), [(np.asarray, 0.06), (damaged, 0.2)])
def test_moves_vertices_roundness_and_colour(spoil, slack):
    body = '<rect x="20" y="30" width="60" height="40" rx="10" fill="#3070c0"/>'
    v, paint = refined(body, "26.5,37.5,9 101,39,15 103.5,90.5,11 25,88.5,14", (70, 100, 180, 255), spoil=spoil)
    assert v[:, :2] == pytest.approx(np.array([(20, 30), (80, 30), (80, 70), (20, 70)]), abs=slack)
    assert v[:, 2] == pytest.approx([10] * 4, abs=3 * slack)
    assert paint["fill"] == pytest.approx([0x30, 0x70, 0xC0, 255], abs=0 if spoil is np.asarray else 2)
    assert v[0, 1] == v[1, 1]
    assert len(set(v[:, 2])) == 1


def test_moves_a_stroke_and_its_width():
    body = '<path d="M20 30L50 70L80 30" fill="none" stroke="#000" stroke-width="6" stroke-linejoin="round" '
    text = "~25.9,38.2,-1 64.8,88.6,-1 102.7,38.6,-1"
    v, paint = refined(body + 'stroke-linecap="round"/>', text, stroke=(0, 0, 0, 255), width=6.5)
    assert v[1, :2] == pytest.approx([50, 70], abs=0.1)
    assert paint["width"] / UNIT == pytest.approx(6, abs=0.05)


def test_snaps_a_circle_but_not_an_ellipse():
    text = "64,19,25 103,41,25 103,87,26 64,109,25 25,87,26 25,41,25"
    circle, _ = refined('<circle cx="50" cy="50" r="30"/>', text, (0, 0, 0, 255))
    assert circle == pytest.approx(np.array([(20, 20, 30), (80, 20, 30), (80, 80, 30), (20, 80, 30)]), abs=0.05)
    assert len(refined('<ellipse cx="50" cy="50" rx="30" ry="31"/>', text, (0, 0, 0, 255))[0]) > 4


def test_snaps_right_angles_at_any_slant_but_not_a_skew():
    def cosines(body):
        v, _ = refined(body, "51,22,-1 106,52,-1 78,105,-1 23,76,-1", (0, 0, 0, 255), spoil=damaged)
        edges = np.roll(v[:, :2], -1, axis=0) - v[:, :2]
        edges /= np.hypot(*edges.T)[:, None]
        return np.abs((edges * np.roll(edges, 1, axis=0)).sum(axis=1))

    assert cosines('<rect x="26" y="26" width="48" height="48" transform="rotate(28 50 50)"/>').max() < 1e-9
    assert cosines('<path d="M40 17L83 40L62 83L17 58z"/>').max() > 0.02


def test_removes_a_vertex_from_a_straight_edge():
    v, _ = refined('<path d="M20 20L80 35L40 80z"/>', "25.6,25.6,-1 64,34.8,10 102.4,44.8,-1 51,102,-1", (0, 0, 0, 255))
    assert len(v) == 3


@pytest.mark.parametrize("seed", range(8))
def test_nonsense_stays_finite_and_gets_no_worse(seed):
    rng = np.random.default_rng(seed)
    contours = [
        "~" * rng.integers(2)
        + " ".join(
            f"{x},{y},{rng.choice([-1, 0, 3, 200])}" for x, y in rng.integers(-2, 8, (rng.integers(1, 12), 2)) * 20
        )
        for _ in range(6)
    ]
    paints = np.zeros(6, PAINT)
    paints["fill"], paints["stroke"], paints["width"] = rng.integers(0, 256, (6, 4)), (0, 0, 0, 255), rng.random(6) * 5
    picture = examine(drawn(WHITE + '<circle cx="50" cy="50" r="30"/>'))
    given = Candidate(parse_polygons("\n".join(contours)), paints, picture.page)
    result = refine(given, picture)
    assert np.isfinite(result.polygons.vertices).all()
    errors = [error_of(rendered(candidate, picture), picture.pixels) for candidate in (given, result)]
    assert errors[1] <= errors[0]
