import io
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import distance_transform_edt
from skimage.filters import sobel

from vectorark.polygon.polygonise import DEFAULT_TOLERANCE, polygonise
from vectorark.polygon.rounded import write_rounded
from vectorark.polygon.text import count_tokens, parse_polygons
from vectorark.raster import views
from vectorark.raster.params import ViewParams
from vectorark.raster.trace import TraceError
from vectorark.rejection import Reason, Rejected
from vectorark.svg.reference import render_svg

SCENE = """<rect x="10" y="30" width="100" height="50" rx="8" fill="#fdfdfd"/>
<circle cx="40" cy="70" r="22" fill="teal"/>
<path d="M70 20L100 60 120 40" fill="none" stroke="black" stroke-width="5"/>"""
BAR = '<rect x="4" y="44" width="120" height="40"/>'
ALWAYS_POSED = ViewParams(rotated_share=1, scaled_share=1)


def view_of(drawing, seed, params=ALWAYS_POSED, augment=True, max_tokens=10_000):
    fit = polygonise(drawing, DEFAULT_TOLERANCE)
    return views.make_view(drawing, fit, seed, augment, params, DEFAULT_TOLERANCE, max_tokens)


def target(view):
    """resvg's picture of the view's text."""
    return render_svg(write_rounded(parse_polygons(view.polygons), view.drawing.paints).encode(), 448)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("tracer", ["cracks", "vtracer", "canny"])
def test_the_outline_lies_on_the_target(drawn, seed, tracer):
    view = view_of(drawn(SCENE), seed, ALWAYS_POSED.model_copy(update={"tracer": tracer}))
    assert view.rotation != 0
    line = np.asarray(Image.open(io.BytesIO(view.image))) < 128
    edges = sobel(target(view), axis=(0, 1)).max(axis=2) > 0.15
    for these, those in ((line, edges), (edges, line)):
        distances = distance_transform_edt(~those)[these]
        assert distances.mean() < 0.5
        assert np.percentile(distances, 99) <= 2.5


@pytest.mark.parametrize("seed", range(8))
def test_the_target_is_turned_framed_and_shrunk_as_recorded(drawn, seed):
    view = view_of(drawn(BAR), seed)
    cos, sin = np.cos(np.radians(view.rotation)), np.sin(np.radians(view.rotation))
    corners = np.array([(x * cos - y * sin, x * sin + y * cos) for x in (-60, 60) for y in (-20, 20)])
    expected = 64 + corners * 60 * view.scale / np.abs(corners).max()
    vertices = np.array([vertex.split(",")[:2] for vertex in view.polygons.split()], float)
    assert np.linalg.norm(expected[:, None] - vertices, axis=2).min(axis=1).max() < 2 * DEFAULT_TOLERANCE
    back = view.drawing.geometry.transformed(view.drawing.page.from_frame).segments
    assert [*back.min(axis=(0, 1)), *back.max(axis=(0, 1))] == pytest.approx([4, 44, 124, 84])


def test_the_defaults_draw_the_stated_mix(drawn):
    drawing = drawn(BAR)
    made = [view_of(drawing, seed, ViewParams()) for seed in range(300)]
    degraded = [view for view in made if view.blur]
    assert len(degraded) / 300 == pytest.approx(0.75, abs=0.07)
    assert np.mean([view.rotation != 0 for view in made]) == pytest.approx(0.2, abs=0.07)
    assert np.mean([view.scale != 1 for view in made]) == pytest.approx(0.25, abs=0.07)
    assert all(224 <= view.resolution <= 336 and 0.5 <= view.blur <= 1.5 for view in degraded)
    assert len({view.resolution for view in degraded}) > 60
    assert {view.resolution for view in made if not view.blur} == {448}
    assert all(0.85 <= view.scale <= 1 for view in made)


def test_without_degradation_every_view_is_clean_and_posed_as_with_it(drawn):
    for seed in range(6):
        usual = view_of(drawn(BAR), seed)
        view = view_of(drawn(BAR), seed, ALWAYS_POSED.model_copy(update={"degradation": "none"}))
        assert (view.resolution, view.blur, view.polygons) == (448, 0, usual.polygons)


def test_noise_moves_the_outline_within_its_reach_and_leaves_the_target(drawn):
    drawing, noisy = drawn(BAR), ViewParams(degradation="noise", noise=2, clean_share=0)
    clean, *made = (view_of(drawing, seed, noisy if seed else ViewParams(clean_share=1), False) for seed in range(7))
    apart = distance_transform_edt(np.asarray(Image.open(io.BytesIO(clean.image))) >= 128)
    for view in made:
        assert 1 < apart[np.asarray(Image.open(io.BytesIO(view.image))) < 128].max() < 2 * 3.5 * 2**0.5 + 1
        assert (view.polygons, view.drawing) == (clean.polygons, drawing)
    assert len({view.image for view in made}) == 6
    assert view_of(drawing, 1, noisy, False).image == made[0].image


def test_a_colour_view_is_the_degraded_picture_of_its_target(drawn):
    params = ALWAYS_POSED.model_copy(update={"input": "colour", "clean_share": 0})
    view = view_of(drawn(BAR.replace("/>", ' fill="#d42"/>')), 0, params)
    image, rgba = Image.open(io.BytesIO(view.image)), target(view).astype(int)
    assert (image.mode, image.size, image.getpixel((224, 224))) == ("RGB", (448, 448), (0xDD, 0x44, 0x22))
    assert 0.2 < np.abs(np.asarray(image) - (rgba[..., :3] + 255 - rgba[..., 3:])).mean() < 3


def test_held_out_views_are_degraded_but_never_posed_or_refitted(drawn, monkeypatch):
    monkeypatch.delattr(views, "polygonise")
    drawing = drawn(SCENE)
    made = [view_of(drawing, seed, augment=False) for seed in range(8)]
    text = polygonise(drawing, DEFAULT_TOLERANCE).text
    assert {(view.rotation, view.scale, view.polygons) for view in made} == {(0, 1, text)}
    assert any(view.blur for view in made)


def test_a_pose_whose_target_is_too_long_gives_way_to_upright(drawn):
    drawing = drawn(BAR)
    text = polygonise(drawing, DEFAULT_TOLERANCE).text
    view = view_of(drawing, 0, max_tokens=count_tokens(text))
    assert (view.rotation, view.scale, view.polygons) == (0, 1, text)


def test_a_pose_that_fits_badly_gives_way_to_upright(drawn, monkeypatch):
    def refuse(drawing, tolerance):
        raise Rejected(Reason.POOR_FIT, "off by 3 units")

    monkeypatch.setattr(views, "polygonise", refuse)
    assert view_of(drawn(BAR), 0).rotation == 0


def test_detail_that_blur_erases_gets_a_milder_view(drawn):
    stripes = "".join(f'<rect x="{4 + 3 * n}" y="4" width="1.5" height="120"/>' for n in range(40))
    harsh = ViewParams(clean_share=0, max_resolution=224, min_blur=4, max_blur=4)
    view = view_of(drawn(stripes), 0, harsh, augment=False)
    assert (view.resolution, view.blur) == (448, 0)


def test_a_drawing_that_no_outline_shows_is_rejected(drawn):
    dust = "".join(f'<circle cx="{8 + n % 20 * 5}" cy="{8 + n // 20 * 5}" r=".15"/>' for n in range(100))
    with pytest.raises(Rejected, match="misses") as caught:
        view_of(drawn(dust + BAR), 0)
    assert caught.value.reason == Reason.OUTLINE_MISMATCH


def test_a_tracer_failure_is_retried_and_then_named(drawn, monkeypatch):
    sizes = []

    def fail(rgb, params):
        sizes.append(len(rgb))
        raise TraceError("VTracer failed: overflow")

    monkeypatch.setattr(views, "outline_of", fail)
    with pytest.raises(Rejected, match="VTracer failed"):
        view_of(drawn(BAR), 0, augment=False)
    assert sizes[1:] == [336, 448]


def test_another_process_makes_the_same_bytes(drawn):
    drawing = drawn(SCENE)
    script = """
import sys, cv2
from vectorark.polygon.polygonise import DEFAULT_TOLERANCE as tolerance, polygonise
from vectorark.raster.views import Drawing, ViewParams, make_view
cv2.setUseOptimized(False)
drawing, params = Drawing.from_bytes(sys.stdin.buffer.read()), ViewParams(rotated_share=1, scaled_share=1)
for seed in reversed(range(6)):
    view = make_view(drawing, polygonise(drawing, tolerance), seed, True, params, tolerance, 10_000)
    sys.stdout.buffer.write(view.image)
"""
    other = subprocess.run([sys.executable, "-c", script], input=drawing.to_bytes(), capture_output=True, check=True)
    images = [view_of(drawing, seed).image for seed in range(6)]
    assert other.stdout == b"".join(reversed(images))
    assert len(set(images)) == 6
