import re

import numpy as np
import pytest
from svgpathtools import parse_path

from vectorark.polygon.rounded import count_primitives, to_geometry, write_rounded
from vectorark.polygon.text import parse_polygons
from vectorark.svg import affine
from vectorark.svg.drawing import PAINT, Page
from vectorark.svg.geometry.flatten import flatten


def data_of(text, *page):
    return re.search(r' d="([^"]*)"', write_rounded(parse_polygons(text), np.zeros(1, PAINT), *page))[1]


@pytest.mark.parametrize(
    ("text", "data"),
    [
        ("0,0,-1 10,0,4 10,10,-1", "M0 0L6 0A4 4 0 0 1 10 4L10 10Z"),
        ("~0,10,-1 10,10,10 10,0,-1", "M0 10A10 10 0 0 0 10 0"),
        ("0,0,5 10,0,5 10,10,5 0,10,5", "M5 0A5 5 0 0 1 10 5A5 5 0 0 1 5 10A5 5 0 0 1 0 5A5 5 0 0 1 5 0Z"),
        ("~3,4,-1", "M3 4L3 4"),
        ("~0,0,-1 5,0,2 9,0,-1", "M0 0L3 0L7 0L9 0"),
    ],
)
def test_path_data(text, data):
    assert data_of(text) == data


@pytest.mark.parametrize("interior", [20, 65, 90, 150, 178])
def test_the_radius_is_d_times_the_tangent_of_half_the_angle(interior):
    end = 50 * np.exp(1j * np.radians(interior))
    text = f"~50,0,-1 0,0,20 {end.real:.9f},{end.imag:.9f},-1"
    _, arc, _ = parse_path(data_of(text))
    assert arc.radius.real == pytest.approx(20 * np.tan(np.radians(interior / 2)), abs=1e-3)
    points, _ = flatten(to_geometry(parse_polygons(text)), 0.01)
    centre = 20 + 20j * np.tan(np.radians(interior / 2))
    assert abs(points[1:-1] @ [1, 1j] - centre) == pytest.approx(arc.radius.real, abs=2e-3)


def test_on_a_page_radii_scale_with_the_points():
    page = Page((24, 24), (0, 0, 24, 24), affine.scaling(0.1, 1, 2))
    assert data_of("~0,10,-1 10,10,10 10,0,-1", page) == "M1 3A1 1 0 0 0 2 2"


def test_the_slack_between_two_arcs_is_no_primitive():
    assert count_primitives(parse_polygons("0,0,4.9 10,0,5 10,10,5 0,10,5")) == 4
    assert count_primitives(parse_polygons("0,0,2 10,0,2 10,10,2 0,10,2")) == 8
