import cv2
import numpy as np
import pytest
from pictures import WHITE, damaged, drawn, elements_of, error_of, vectorized
from PIL import Image, ImageDraw, ImageFont
from skimage import data

from vectorark.metrics.elements import Elements
from vectorark.raster.trace import vtracer_svg
from vectorark.svg.geometry.rasterise import over
from vectorark.svg.reference import render_svg

BADGE = (
    '<rect x="10.3" y="12.6" width="50" height="30" fill="#1d6fd1"/><circle cx="66.2" cy="70.4" r="20" fill="#e0301e"/>'
)


def scene(seed):
    rng = np.random.default_rng(seed)
    shapes = [WHITE]
    for _ in range(6):
        (x, y), (a, b), colour = rng.uniform(20, 80, 2), rng.uniform(6, 25, 2), rng.bytes(3).hex()
        paint = f'fill="#{colour}" transform="rotate({rng.uniform(0, 90)} {x} {y})"'
        kinds = (
            f'<ellipse cx="{x}" cy="{y}" rx="{a}" ry="{b}" {paint}/>',
            f'<rect x="{x - a}" y="{y - b}" width="{2 * a}" height="{2 * b}" rx="{rng.choice([0, 4])}" {paint}/>',
            f'<path d="M{x} {y - b}l{a} {2 * b}q{-a} {-b} {-2 * a} 0z" {paint}/>',
        )
        shapes.append(kinds[rng.integers(3)])
    return "".join(shapes)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("spoil", [np.asarray, damaged])
def test_beats_vtracer_on_error_and_on_segments(seed, spoil):
    image, truth = spoil(drawn(scene(seed))), drawn(scene(seed), 448)[..., :3]
    ours, theirs = vectorized(image), vtracer_svg(image[..., :3]).encode()
    errors = [error_of(over(render_svg(svg, 448), (255, 255, 255)), truth) for svg in (ours, theirs)]
    assert errors[0] < errors[1] / 4
    assert Elements(ours).segments() < Elements(theirs).segments() / 2


@pytest.mark.parametrize(("spoil", "pixels"), [(np.asarray, 0.15), (damaged, 0.3)])
def test_places_basic_shapes_within_a_fraction_of_a_pixel(spoil, pixels):
    (page, _), (first, circle), (second, rect) = sorted(
        elements_of(vectorized(spoil(drawn(WHITE + BADGE)))), key=lambda e: (e[1].get("width") != "256", e[0])
    )
    assert (page, first, second) == ("rect", "circle", "rect")
    found = [float(circle[name]) for name in ("cx", "cy", "r")] + [float(rect[name]) for name in ("x", "y", "width")]
    assert found == pytest.approx(np.array([66.2, 70.4, 20, 10.3, 12.6, 50]) * 2.56, abs=pixels)
    assert "rx" not in rect


@pytest.mark.parametrize("size", [16, 24, 48, 96, 1500])
@pytest.mark.parametrize("page", ["", WHITE])
def test_any_size_gives_one_shape_for_each(size, page):
    svg = vectorized(drawn(page + BADGE, size))
    assert len(elements_of(svg)) == 2 + bool(page)
    assert error_of(render_svg(svg, 256), drawn(page + BADGE)) < 0.1 / size


def test_clean_colours_are_exact_even_when_faint():
    svg = vectorized(drawn(WHITE + BADGE + '<rect x="10" y="60" width="25" height="25" fill="#f9f9f9"/>'))
    assert {shape["fill"] for _, shape in elements_of(svg)} == {"#fff", "#1d6fd1", "#e0301e", "#f9f9f9"}


def test_keeps_transparency_holes_and_white_art():
    body = '<circle cx="35" cy="50" r="22" fill="none" stroke="#fff" stroke-width="9"/>'
    body += '<rect x="70" y="20" width="20" height="60" fill="#06c" opacity=".5"/>'
    result = render_svg(vectorized(drawn(body)), 256)
    assert error_of(result, drawn(body)) < 1e-4
    assert result[128, 90, 3] == 0
    assert result[128, 205, 3] == pytest.approx(128, abs=1)


def test_no_seam_shows_between_neighbours():
    body = '<circle cx="50" cy="50" r="45" fill="#024"/><path d="M50 5A45 45 0 0 1 77 86Q30 60 50 5" fill="#420"/>'
    alpha = render_svg(vectorized(drawn(body)), 700)[..., 3]
    y, x = np.mgrid[:700, :700]
    assert alpha[np.hypot(x - 350, y - 350) < 300].min() >= 254


def test_a_seam_in_the_input_is_not_traced():
    halves = '<path d="M10 10H90L10 90z" fill="#c30"/><path d="M90 90H10L90 10z" fill="#e60"/>'
    assert len(elements_of(vectorized(drawn(WHITE + halves, 301)))) == 3


def test_a_partly_hidden_circle_is_whole():
    body = '<circle cx="45" cy="50" r="35" fill="#fc3"/><rect x="68" y="20" width="24" height="60" fill="#333"/>'
    assert [tag for tag, _ in elements_of(vectorized(drawn(body)))] == ["circle", "rect"]


def test_a_hole_in_a_letter_is_a_hole_and_the_white_of_an_eye_a_shape():
    ring = '<circle cx="50" cy="50" r="30" fill="none" stroke="#000" stroke-width="10"/>'
    eye = '<circle cx="50" cy="50" r="40" fill="#fc3"/><circle cx="50" cy="50" r="20" fill="#fff"/>'
    assert len(elements_of(vectorized(drawn(WHITE + ring)))) == 2
    assert len(elements_of(vectorized(drawn(WHITE + eye + '<circle cx="50" cy="50" r="8"/>')))) == 4


def test_hairlines_and_dots_survive():
    body = WHITE + '<path d="M10 20L90 37M10 60H90" stroke="#000" stroke-width=".35"/><circle cx="50" cy="80" r=".6"/>'
    ink = [(255 - picture[..., 0].astype(int)) for picture in (drawn(body), render_svg(vectorized(drawn(body)), 256))]
    for rows in (np.s_[:120], np.s_[120:180], np.s_[180:]):
        assert ink[1][rows].sum() == pytest.approx(ink[0][rows].sum(), rel=0.25)


def test_edges_without_anti_aliasing_come_out_smooth():
    image = np.where(drawn(WHITE + '<circle cx="50" cy="50" r="33"/>') > 127, 255, 0).astype(np.uint8)
    assert [tag for tag, _ in elements_of(vectorized(image))] == ["rect", "circle"]


def test_hairlines_without_anti_aliasing_keep_their_width_to_the_ends():
    image = np.full((320, 320, 4), 255, np.uint8)
    for k, angle in enumerate(np.linspace(np.pi / 4, 3, 9)):
        centre, reach = (
            np.array([k % 3, k // 3]) * 105 + 55,
            (48 * np.array([np.cos(angle), np.sin(angle)])).astype(int),
        )
        cv2.line(image, (centre - reach).tolist(), (centre + reach).tolist(), (0, 0, 0, 255))
    result, truth = (cv2.GaussianBlur(p, (0, 0), 1.5) for p in (render_svg(vectorized(image), 320), image))
    assert error_of(result, truth) < 1.5e-5


def test_an_enlarged_picture_has_no_halo_shapes():
    image = cv2.resize(drawn(WHITE + BADGE, 100), (900, 900), interpolation=cv2.INTER_LANCZOS4)
    assert len(elements_of(vectorized(image))) == 3


def test_a_dense_pattern_is_kept():
    y, x = np.mgrid[:512, :512]
    image = np.dstack([((x // 4 + y // 4) % 2 * 255).astype(np.uint8)] * 3 + [np.full((512, 512), 255, np.uint8)])
    assert error_of(render_svg(vectorized(image), 512), image) < 0.03


def test_shapes_that_run_off_a_small_page_reach_its_edge_in_their_own_colour():
    body = '<rect width="100" height="100" fill="#fed"/><circle cy="10" r="45" fill="#e63"/>'
    body += '<circle cx="100" cy="100" r="20" fill="#222"/>'
    svg = vectorized(drawn(body, 64))
    assert sorted(shape["fill"] for _, shape in elements_of(svg)) == ["#222", "#e63", "#fed"]
    assert error_of(render_svg(svg, 512), drawn(body, 512)) < 3e-5


def test_small_lettering_keeps_its_shape():
    large = Image.new("RGBA", (1600, 1600), "white")
    ImageDraw.Draw(large).text((40, 40), "Enable quick fox 42", "black", ImageFont.load_default(72))
    truth, small = np.array(large)[:160, :800], large.reduce(4)
    result, enlarged = render_svg(vectorized(np.array(small)), 1600), np.array(small.resize(large.size))
    assert error_of(result[:160, :800], truth) < 0.6 * error_of(enlarged[:160, :800], truth)


def test_a_soft_shadow_becomes_a_few_bands_without_cracks():
    body = '<filter id="f" x="-1" y="-1" width="3" height="3"><feGaussianBlur stdDeviation="3"/></filter>'
    body += '<rect x="22" y="25" width="60" height="60" rx="10" opacity=".5" filter="url(#f)"/>'
    body += '<rect x="20" y="20" width="60" height="60" rx="10" fill="#fff"/>'
    image = drawn(body, 400)
    svg = vectorized(image)
    off = np.abs(render_svg(svg, 400)[..., 3].astype(int) - image[..., 3])
    assert len(elements_of(svg)) < 20
    assert np.count_nonzero(off > 25) < 100


def test_uneven_light_becomes_smooth_bands():
    y, x = np.mgrid[:300, :300]
    grey = 250 - 80 * (x * x + y * y) / 180_000 + np.random.default_rng(0).normal(0, 2, x.shape)
    svg = vectorized(cv2.cvtColor(grey.clip(0, 255).astype(np.uint8), cv2.COLOR_GRAY2RGBA))
    assert Elements(svg).segments() < 12 * len(elements_of(svg))


def test_a_photograph_is_posterised_into_a_small_file():
    image = cv2.cvtColor(data.astronaut()[::2, ::2], cv2.COLOR_RGB2RGBA)
    svg = vectorized(image)
    assert len(svg) < 200_000
    assert error_of(render_svg(svg, 256), image) < 0.006


@pytest.mark.parametrize("shape", [(1, 1), (1, 40), (3, 2), (17, 300), (2, 3000)])
def test_random_pixels_of_any_shape_give_a_valid_file(shape):
    image = np.random.default_rng(0).integers(0, 256, (*shape, 4), np.uint8)
    image[..., :3] = np.minimum(image[..., :3], image[..., 3:])
    assert Elements(vectorized(image)).page == shape[::-1]
