import io

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from vectorark.cli import main
from vectorark.raster.outline import TRACERS, draw_outline, outline_of
from vectorark.raster.params import ViewParams
from vectorark.raster.png import encode_png


def ink(outline):
    """The (x, y) of every pixel's centre, and how dark it is."""
    return np.indices(outline.shape)[::-1].reshape(2, -1).T + 0.5, 1 - outline.ravel() / 255


@pytest.mark.parametrize(("size", "blur"), [(448, 0), (336, 0.5), (251, 1.0), (224, 1.5)])
@pytest.mark.parametrize("width", [2, 3.5])
@pytest.mark.parametrize("tracer", ["cracks", "vtracer"])
def test_a_disc_gives_one_ring_in_its_place_at_a_fixed_width(picture, size, blur, width, tracer):
    rgb = picture('<circle cx="60" cy="70" r="40" fill="teal"/>', size, blur)
    points, darkness = ink(outline_of(rgb, ViewParams(stroke_width=width, tracer=tracer)))
    radii = np.hypot(*(points - (210, 245)).T)
    assert np.average(radii, weights=darkness) == pytest.approx(140, abs=0.3)
    assert np.average(points, axis=0, weights=darkness) == pytest.approx((210, 245), abs=0.5)
    assert np.abs(radii[darkness > 0] - 140).max() < width / 2 + 2.5  # no halo, no page frame
    assert darkness.sum() == pytest.approx(2 * np.pi * 140 * width, rel=0.03)


@pytest.mark.parametrize("tracer", ["cracks", "vtracer"])
def test_a_blunt_corner_between_long_sides_stays_sharp(picture, tracer):
    outline = outline_of(picture('<path d="M8 8H80L120 48V120H8Z"/>', 448), ViewParams(tracer=tracer))
    assert outline[27:29, 40:278].max() < 64
    assert outline[:25].min() == 255


@pytest.mark.parametrize("angle", [0, 12, 30, 45, 78, 135])
@pytest.mark.parametrize("tracer", ["cracks", "vtracer"])
def test_a_hairline_is_outlined_without_gaps(picture, angle, tracer):
    body = f'<path d="M14 64H114" stroke="black" stroke-width=".2" transform="rotate({angle} 64 64)"/>'
    outline = outline_of(picture(body, 448), ViewParams(tracer=tracer))
    along = np.arange(-170, 170)[:, None] * (np.sin(np.radians(angle)), np.cos(np.radians(angle)))
    assert outline[tuple((224 + along).astype(int).T)].max() < 200


@pytest.mark.parametrize("tracer", ["cracks", "vtracer"])
def test_blur_leaves_its_marks(picture, tracer):
    """A sharp tip is blunted and a thin line widens."""
    body = '<path d="M10 20L118 30L10 40Z"/><path d="M10 90H118" stroke="black" stroke-width=".8"/>'
    pictures = picture(body, 448), picture(body, 224, 1.5)
    clean, blurred = (outline_of(rgb, ViewParams(tracer=tracer)) < 128 for rgb in pictures)
    assert np.ptp(np.flatnonzero(blurred[200:, 224])) >= np.ptp(np.flatnonzero(clean[200:, 224])) + 3
    assert np.ptp(np.flatnonzero(blurred[:200, 390])) >= np.ptp(np.flatnonzero(clean[:200, 390])) + 2


@pytest.mark.parametrize("tracer", TRACERS)
def test_a_blank_picture_has_a_blank_outline(tracer):
    assert outline_of(np.full((224, 224, 3), 90, np.uint8), ViewParams(tracer=tracer)).min() == 255


@pytest.mark.parametrize("colour", ["white", "#fafafa", "#ffffff40", "gold"])
def test_the_outline_does_not_depend_on_colour(drawn, colour):
    black, other = (
        draw_outline(drawn(f'<circle cx="64" cy="64" r="9" fill="{c}"/>'), ViewParams()) for c in ("black", colour)
    )
    assert (black < 128).sum() > 2000
    assert np.abs(black.astype(int) - other).sum() < 0.2 * (255 - black).sum()


def test_the_png_holds_the_outline_exactly(picture):
    outline = outline_of(picture('<circle cx="64" cy="64" r="40"/>', 224), ViewParams())
    image = Image.open(io.BytesIO(encode_png(outline)))
    assert (image.format, image.mode, image.size) == ("PNG", "L", (448, 448))
    assert np.array_equal(image, outline)


def test_convert_writes_the_framed_outline(tmp_path):
    source = tmp_path / "dot.svg"
    dot = '<circle cx="20" cy="15" r="9" fill="#fff"/>'
    source.write_text(f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 90 30">{dot}</svg>')
    result = CliRunner().invoke(main, ["convert", str(source), "--to", "outline", "--out", str(tmp_path / "out")])
    assert result.exit_code == 0, result.output
    points, darkness = ink(np.asarray(Image.open(tmp_path / "out/dot.png")))
    assert np.average(np.hypot(*(points - 224).T), weights=darkness) == pytest.approx(210, abs=0.3)
