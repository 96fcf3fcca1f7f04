"""Painting and ink boxes, against resvg at four times the size."""

import cv2
import numpy as np
import pytest
from scipy.spatial import KDTree
from svgpathtools import CubicBezier

from vectorark.svg.drawing import PAINT, ROUND, Drawing, concatenate
from vectorark.svg.geometry.bounds import ink_boxes, union
from vectorark.svg.geometry.rasterise import over, rasterise
from vectorark.svg.read.pathdata import parse_path
from vectorark.svg.reference import render_svg
from vectorark.svg.write import write_svg


def random_drawing(rng, curved):
    paths = []
    for _ in range(3):
        points = [f"{x:.2f} {y:.2f}" for x, y in rng.uniform(35, 93, (5, 2))]
        middle = f"A60 45 20 0 1 {points[3]}" if curved else f"L{points[2]} {points[3]}"
        paths.append(parse_path(f"M{points[0]}L{points[1]}{middle}L{points[4]}{rng.choice(['', 'Z'])}"))
    paints = np.zeros(3, PAINT)
    paints["fill"], paints["stroke"] = rng.integers(60, 256, (2, 3, 4))
    paints["width"], paints["miter_limit"] = rng.uniform(1, 9, 3), rng.uniform(1, 5, 3)
    paints["cap"], paints["join"] = rng.integers(0, 3, (2, 3))
    return Drawing(concatenate(paths), paints)


@pytest.mark.parametrize("curved", [False, True])
def test_fills_caps_and_joins_match_resvg(curved):
    rng = np.random.default_rng(0)
    for _ in range(25):
        drawing = random_drawing(rng, curved)
        expected = render_svg(write_svg(drawing).encode(), 1024)
        ours, theirs = (
            cv2.resize(image, (128, 128), interpolation=cv2.INTER_AREA) for image in (rasterise(drawing, 512), expected)
        )
        assert abs(ours.astype(int) - theirs).max() <= 24
        left, top, width, height = np.array(cv2.boundingRect(expected[..., 3])) / 8
        box = union(ink_boxes(drawing.geometry, drawing.paints))
        assert box == pytest.approx((left, top, left + width, top + height), abs=0.3)


def test_a_round_pen_covers_what_is_within_its_reach_even_at_cusps():
    rng, paints = np.random.default_rng(1), np.zeros(1, PAINT)
    paints["stroke"], paints["cap"], paints["join"] = 255, ROUND, ROUND
    pixels = np.dstack(np.meshgrid(*[np.arange(128) + 0.5] * 2))
    for controls in [[(30, 30), (90, 90), (30, 90), (90, 30)], *rng.uniform(20, 108, (40, 4, 2))]:
        paints["width"] = rng.uniform(2, 30)
        curve = CubicBezier(*(np.array(controls) @ [1, 1j])).point(np.linspace(0, 1, 1000))
        outside = KDTree(np.column_stack([curve.real, curve.imag])).query(pixels)[0] - paints["width"] / 2
        geometry = parse_path("M{} {}C{} {} {} {} {} {}".format(*np.ravel(controls)))
        alpha = rasterise(Drawing(geometry, paints), 128)[..., 3]
        assert alpha[outside < -0.8].min(initial=255) >= 250
        assert alpha[outside > 0.8].max() <= 5


def test_coverage_is_exact_across_a_row():
    paints = np.zeros(1, PAINT)
    paints["fill"] = 255, 0, 0, 255
    image = rasterise(Drawing(parse_path("M1.25 0H3.5V1H1.25z"), paints), 128)
    assert image[0, :5, 3].tolist() == [0, 191, 255, 128, 0]
    assert over(image, (0, 0, 255))[0, 1].tolist() == [191, 0, 64]


def test_ink_beyond_the_frame_is_cut_off():
    paints = np.zeros(1, PAINT)
    paints["fill"] = 1, 2, 3, 255
    assert (rasterise(Drawing(parse_path("M-1e9-1e9H1e9V1e9H-1e9z"), paints), 32) == (1, 2, 3, 255)).all()
