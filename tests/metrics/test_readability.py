import math

import numpy as np
import pytest

from vectorark.metrics.readability import SIZE, _is_visible, readability
from vectorark.rejection import Rejected
from vectorark.svg import reference
from vectorark.svg.geometry.rasterise import over
from vectorark.svg.reference import render_svg


def svg(*elements, page='viewBox="0 0 128 128"'):
    return f'<svg xmlns="http://www.w3.org/2000/svg" {page}>{"".join(elements)}</svg>'


def square(x, y, side=16, more=""):
    return f'<rect x="{x - side / 2}" y="{y - side / 2}" width="{side}" height="{side}" {more}/>'


def sigmoid(x):
    return 1 / (1 + math.exp(-x))


def test_spi_is_the_mean_hop_over_the_diagonal():
    a, b, c = square(10, 10), square(40, 50), square(40, 110)
    assert readability(svg(a, b, c)).spi == pytest.approx((50 + 60) / 2 / math.hypot(128, 128))
    assert readability(svg(b, a, c)).spi == pytest.approx((50 + math.hypot(30, 100)) / 2 / math.hypot(128, 128))


@pytest.mark.parametrize(
    "page", ['viewBox="0 0 64 32"', 'width="64" height="32"', 'width="2in" viewBox="0 0 64 32"', ""]
)
def test_spi_follows_transforms_and_the_page(page):
    moved = f'<g transform="translate(40 20) scale(2)">{square(8, 2, 8)}</g>'  # from (48, 16) to (64, 32)
    scores = readability(svg(square(8, 10), '<rect display="none" width="9" height="9"/>', moved, page=page))
    assert scores.spi == pytest.approx(50 / math.hypot(64, 32))


def test_ess_sums_complexity():
    tags = "rect", "circle", "ellipse", "line", "polygon", "polyline", "path", "use"
    scores = readability(svg(*(f"<{tag}/>" for tag in tags)))
    assert (scores.ess, scores.elements) == (1 + 1 + 1 + 1 + 2 + 2 + 3 + 3, 8)


def test_literal_forms():
    # Two black squares of one pixel each, 3 apart.
    scores = readability(svg(square(10.5, 10.5, 1), square(13.5, 10.5, 1)))
    assert scores.spi_literal == pytest.approx(sigmoid(3 - 1))
    assert scores.ess_literal == pytest.approx(sigmoid(2))
    assert scores.rq_literal == pytest.approx(sigmoid(1))


DISC = '<circle cx="64" cy="64" r="30.3"/>'


@pytest.mark.parametrize(
    ("elements", "expected"),
    [
        ([DISC, square(10, 10)], 1),
        ([square(64, 64, more='fill="red"'), DISC], 1 / 2),
        ([DISC, square(64, 64)], 1 / 2),
        ([DISC, DISC, square(10, 10)], 1 / 3),
        ([DISC, square(300, 10), square(10, 10, more='fill="none"'), square(10, 10, more='fill="#fff"')], 1 / 4),
        ([square(10, 10, more='fill="#f4f4f4"'), '<path d="M0 50.25H99" stroke="#000" stroke-width=".25"/>'], 1),
        ([square(64, 64), square(64, 64, 40, 'fill="red" opacity=".5"')], 1),
        (['<g opacity=".5">', square(64, 64, more='fill="red"'), DISC, "</g>"], 1 / 2),
        (["<style>.gone { display: none }</style>", DISC, square(10, 10, more='class="gone"')], 1 / 2),
    ],
    ids=["apart", "hidden", "same colour", "twice", "no ink", "faint", "through glass", "group opacity", "css"],
)
def test_rq_is_the_share_of_elements_that_show(elements, expected):
    assert readability(svg(*elements)).rq == pytest.approx(expected)


@pytest.mark.parametrize("group", ["", 'opacity=".6"', 'clip-path="url(#c)"'])
def test_rq_agrees_with_rendering_the_whole_file_without_each_element(group):
    rng = np.random.default_rng(0)

    def grouped(elements):
        return svg(f'<clipPath id="c">{DISC}</clipPath><g {group}>', *elements, "</g>")

    def picture(elements):
        return over(render_svg(grouped(elements).encode(), SIZE), (255, 255, 255)).astype(float)

    for _ in range(3):
        discs = [
            f'<circle cx="{x}" cy="{y}" r="{r - 35}" fill="{rng.choice(["red", "blue", "#00f8", "white"])}"/>'
            for x, y, r in rng.uniform(40, 88, (12, 3))
        ]
        whole = picture(discs)
        shown = [_is_visible(np.abs(whole - picture(discs[:i] + discs[i + 1 :]))) for i in range(12)]
        assert 0 < sum(shown) < 12
        assert readability(grouped(discs)).rq == pytest.approx(np.mean(shown))


def test_the_renderer_is_given_markup_in_proportion_to_the_elements(monkeypatch):
    """Each pair blends in a group, and has a gradient and a style rule of its own."""
    given, render = [], reference.render_page
    monkeypatch.setattr(reference, "render_page", lambda text, *rest: given.append(len(text)) or render(text, *rest))

    def markup(pairs):
        given.clear()
        parts = (
            f'<style>.c{n} {{ fill: url(#g{n}) }}</style><linearGradient id="g{n}"><stop/></linearGradient>'
            f'<g opacity=".5">{square(n % 8 * 14 + 9, n // 8 * 14 + 9, 8, f"class={chr(34)}c{n}{chr(34)}") * 2}</g>'
            for n in range(pairs)
        )
        assert readability(svg(*parts)).rq == 0
        return sum(given)

    assert markup(24) < 4.2 * markup(6)


def test_the_pages_background_is_no_part_of_an_element_but_shows_behind_it():
    white, black = square(10, 10, more='fill="#fff"'), square(40, 50)
    scores = readability(svg(white, black, page='viewBox="0 0 128 128" style="background:#000"'))
    assert (scores.rq, scores.spi) == (1 / 2, pytest.approx(50 / math.hypot(128, 128)))


def test_no_elements():
    assert readability(svg()) == (0, 0, 0, 0.5, 0.5, 0.5, 0, 0)


def test_text_is_read_whatever_encoding_it_declares():
    text = '<?xml version="1.0" encoding="UTF-16"?>' + svg("<title>é</title>", DISC)
    assert readability(text) == readability(text.encode("utf-16")) == readability(svg(DISC))


def test_broken_markup_is_rejected():
    with pytest.raises(Rejected, match="malformed-xml"):
        readability(svg(DISC)[:-9])
