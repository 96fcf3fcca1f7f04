import numpy as np
import pytest
from lxml import etree
from pictures import elements_of, error_of, vectorized
from PIL import Image, ImageDraw, ImageFont

from vectorark.svg.reference import render_svg


def lettered(size, paper, places, height):
    image = Image.new("RGBA", size, paper)
    for place in places:
        ImageDraw.Draw(image).text(place, "Quick fox", "black", ImageFont.load_default(height))
    return np.array(image)


def is_as_true_as_alone(svg, image, x, y):
    root = etree.fromstring(svg)
    assert (root.get("width"), root.get("height")) == (str(image.shape[1]), str(image.shape[0]))
    root.attrib.update({"viewBox": f"{x} {y} 100 100", "width": "100", "height": "100"})
    part = image[y : y + 100, x : x + 100]
    alone = render_svg(vectorized(np.pad(part, ((0, 300), (0, 300), (0, 0)), "edge")), 400)[:100, :100]
    return error_of(render_svg(etree.tostring(root), 100), part) <= 1.5 * error_of(alone, part)


@pytest.mark.parametrize("paper", [(0, 0, 0, 0), (250, 240, 200, 255)])
def test_small_art_on_a_large_page_keeps_its_detail_and_place(paper):
    image = lettered((4000, 3000), paper, [(2500, 710)], 30)
    svg = vectorized(image)
    assert is_as_true_as_alone(svg, image, 2490, 700)
    assert is_as_true_as_alone(svg, image, 3900, 2900)
    assert sum(float(shape.get("width", 0)) > 50 for _, shape in elements_of(svg)) == bool(paper[3])


def test_a_long_banner_keeps_its_lettering():
    image = lettered((4000, 100), "white", [(10, 30), (3850, 30)], 30)
    assert is_as_true_as_alone(vectorized(image), image, 3840, 0)


def test_no_letter_of_a_crowded_page_is_lost(monkeypatch):
    monkeypatch.setattr("vectorark.tracing.segment.MAX_REGIONS", 100)
    image = lettered((400, 400), "white", [(x, y) for x in (10, 110, 210, 310) for y in range(10, 380, 50)], 18)
    assert len(elements_of(vectorized(image))) > 32 * len("Quickfox")


def test_fine_print_all_over_a_large_page_is_not_reduced():
    image = lettered((1700, 1100), "white", [(10, 10), (1590, 1050)], 20)
    assert is_as_true_as_alone(vectorized(image), image, 0, 0)
