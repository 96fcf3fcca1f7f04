from pathlib import Path

import cv2
import numpy as np
import pytest
import resvg_py

from vectorark.rejection import Rejected
from vectorark.svg.read.scene import read_scene
from vectorark.svg.renderer import is_plain, render_page

CASES = sorted((Path(__file__).parents[1] / "cases").glob("*.svg"))
PAGE = '<svg xmlns="http://www.w3.org/2000/svg" width="{}" height="{}">{}</svg>'


def by_the_newer_resvg(svg, width, height):
    png = resvg_py.svg_to_bytes(svg, width=width, height=height, dpi=96, skip_system_fonts=True)
    return cv2.cvtColor(cv2.imdecode(np.frombuffer(png, np.uint8), -1)[..., [2, 1, 0, 3]], cv2.COLOR_RGBA2mRGBA)


def test_the_two_bindings_agree_on_every_plain_case():
    compared = 0
    for case in CASES:
        try:
            scene = read_scene(case.read_bytes())
        except Rejected:
            continue
        width, height = scene.page.size
        if is_plain(scene.reference) and width == height == int(width):
            ours = render_page(scene.reference, (0, 0, 96, 96), 96, 96)
            assert np.array_equal(ours, by_the_newer_resvg(scene.reference, 96, 96)), case.name
            compared += 1
    assert compared > 30


@pytest.mark.parametrize(
    "body",
    [
        '<svg transform="translate(2 2)"><rect width="2" height="2"/></svg>',
        '<g transform="translate(2 2)"><rect width="2" height="2"/></g>',
        '<g><svg x="2" y="2"><rect width="2" height="2"/></svg></g>',
    ],
)
def test_a_nested_viewport_is_moved_once(body):
    expected = np.zeros((8, 8), np.uint8)
    expected[2:4, 2:4] = 255
    assert np.array_equal(render_page(PAGE.format(8, 8, body), (0, 0, 8, 8), 8, 8)[..., 3], expected)


@pytest.mark.parametrize("other", ["", "<switch/>"])
def test_a_page_of_any_size_is_stretched_over_its_box(other):
    svg = PAGE.format(2.5, 1.25, f'{other}<rect x="1.25" y="0.625" width="9" height="9"/>')
    expected = np.zeros((6, 8), np.uint8)
    expected[2:, 3:] = 255
    assert np.array_equal(render_page(svg, (-2, -4, 8, 8), 8, 6)[..., 3], expected)


@pytest.mark.parametrize("other", ["", "<switch/>"])
@pytest.mark.parametrize("layer", ['clip-path="url(#c)"', 'opacity=".9"', 'class="faint"'])
def test_a_small_part_shows_what_the_whole_does_however_deep_the_layers(layer, other):
    head = f'{other}<style>.faint{{opacity:.9}}</style><clipPath id="c"><rect width="99" height="99"/></clipPath>'
    shapes = '<rect width="100" height="100" fill="teal"/><rect x="90" y="90" width="3" height="3"/>'
    svg = PAGE.format(100, 100, head + f"<g {layer}>" * 5 + shapes + "</g>" * 5)
    whole = render_page(svg, (0, 0, 400, 400), 400, 400)
    assert whole[360, 360, 3] > 100
    for x, y in (355, 358), (0, 380), (200, 3):
        assert np.array_equal(render_page(svg, (-x, -y, 400 - x, 400 - y), 12, 9), whole[y : y + 9, x : x + 12])
