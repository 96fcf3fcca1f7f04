import numpy as np
import pytest
from scipy.spatial.distance import cdist
from svgpathtools import parse_path

from vectorark.metrics.chamfer import Contours


def contours(body, box="0 0 128 128"):
    return Contours(f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{box}">{body}</svg>'.encode())


def disc(radius):
    return f'<circle cx="64" cy="64" r="{radius}"/>'


def test_concentric_circles_are_their_radii_apart():
    assert contours(disc(40)).distance(contours(disc(33))) == pytest.approx(7, abs=0.03)
    assert contours(disc(40)).distance(contours(disc(40))) == 0


def test_it_agrees_with_brute_force_on_svgpathtools_points():
    def points(data):
        curve = np.concatenate([part.poly()(np.linspace(0, 1, 2000)) for part in parse_path(data)])
        along = np.concatenate([[0], np.abs(np.diff(curve)).cumsum()])
        even = curve[np.searchsorted(along, np.arange(0, along[-1], 0.2))]
        return np.column_stack([even.real, even.imag])

    rng = np.random.default_rng(0)
    for _ in range(3):
        paths = ["M{} {}C{} {} {} {} {} {}Q{} {} {} {}".format(*rng.integers(5, 120, 12)) for _ in range(2)]
        apart = cdist(*map(points, paths))
        a, b = (contours(f'<path d="{data}" fill="none" stroke="red"/>') for data in paths)
        assert a.distance(b) == pytest.approx((apart.min(axis=0).mean() + apart.min(axis=1).mean()) / 2, rel=0.01)


def test_pages_are_laid_over_each_other_and_a_backdrop_is_no_contour():
    wide = contours('<circle cx="30" cy="15" r="5"/>', "10 5 40 20")
    square = contours(f'<rect width="128" height="128" fill="#fff"/>{disc(16)}<path d="M-9e5 -9h2e6v-9z"/>')
    assert wide.distance(square) < 0.05


def test_an_empty_page_is_a_point_in_its_middle():
    assert contours("").distance(contours(disc(40))) == pytest.approx(40, abs=0.03)
