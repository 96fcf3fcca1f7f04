import numpy as np
import pytest

from vectorark.raster.background import on_contrasting_page

DISC = '<circle cx="64" cy="64" r="50" fill="{}"/>'


@pytest.mark.parametrize("body", [DISC.format("black"), DISC.format("gold"), '<path d="M4 4H124V124Z"/>'])
def test_ordinary_art_lies_on_white(render, body):
    assert on_contrasting_page(render(body, 224))[-1, 0].tolist() == [255, 255, 255]


def test_white_inside_the_art_does_not_matter(render):
    body = '<circle cx="64" cy="64" r="50" fill="white" stroke="black" stroke-width="6"/>'
    assert on_contrasting_page(render(body, 224))[0, 0].tolist() == [255, 255, 255]


@pytest.mark.parametrize(
    "colours", [["white"], ["#fffdf0"], ["#ffffff30"], ["white", "black"], ["white", "black", "grey", "magenta"]]
)
def test_every_colour_on_the_rim_stands_out(render, colours):
    body = "".join(f'<rect x="{8 + 30 * n}" y="8" width="20" height="99" fill="{c}"/>' for n, c in enumerate(colours))
    rgb = on_contrasting_page(render(body, 256)).astype(int)
    for n in range(len(colours)):
        assert np.abs(rgb[128, 36 + 60 * n] - rgb[0, 0]).sum() > 90


@pytest.mark.parametrize("y", [60, 61, 62, 63])
def test_a_white_hairline_is_noticed_on_any_row(render, y):
    rgb = on_contrasting_page(render(f'<rect x="8" y="{y}" width="99" height="1" fill="white"/>', 128))
    assert rgb[0, 0].tolist() == [0, 0, 0]
