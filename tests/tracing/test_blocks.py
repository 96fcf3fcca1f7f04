import cv2
import numpy as np
import pytest
from pictures import WHITE, drawn, elements_of, vectorized

from vectorark.svg.reference import render_svg
from vectorark.tracing.blocks import trace_blocks

PALETTE = np.array(
    [[0, 0, 0, 0], [20, 20, 20, 255], [230, 60, 40, 255], [250, 200, 150, 255], [40, 80, 200, 255]], np.uint8
)


def enlarged(image, times):
    return image.repeat(times, 0).repeat(times, 1)


@pytest.mark.parametrize(("letters", "module"), [(30, 1), (30, 3), (30, 10), (600, 1)])
def test_a_qr_code_is_exact(letters, module):
    text = np.random.default_rng(0).bytes(letters // 2).hex()
    code = cv2.cvtColor(cv2.QRCodeEncoder.create().encode(text), cv2.COLOR_GRAY2RGBA)
    assert np.array_equal(render_svg(vectorized(enlarged(code, module)), 4 * len(code)), enlarged(code, 4))


@pytest.mark.parametrize("seed", range(6))
def test_a_sprite_is_exact(seed):
    sprite = PALETTE[np.random.default_rng(seed).integers(seed % 2, 5, (16, 16))]
    assert np.array_equal(render_svg(vectorized(enlarged(sprite, 1 + seed // 2)), 64), enlarged(sprite, 4))


def test_no_seam_shows_between_blocks():
    image = np.zeros((40, 40, 4), np.uint8)
    image[4:36, 4:22], image[4:36, 22:36] = PALETTE[1], PALETTE[4]
    assert render_svg(vectorized(image), 130)[20:110, 20:110, 3].min() == 255


def test_a_block_on_another_leaves_it_whole():
    image = np.zeros((40, 60, 4), np.uint8)
    image[4:36, 4:50], image[10:20, 12:30] = PALETTE[1], PALETTE[4]
    assert [tag for tag, _ in elements_of(vectorized(image))] == ["rect", "rect"]


@pytest.mark.parametrize("page", ["", WHITE])
@pytest.mark.parametrize("size", [16, 24, 64])
@pytest.mark.parametrize(
    "shape", ['<circle cx="50" cy="50" r="37"/>', '<rect x="25" y="25" width="50" height="50" rx="9"/>']
)
def test_an_anti_aliased_icon_is_not_pixel_art(page, size, shape):
    assert trace_blocks(drawn(page + shape, size)) is None
