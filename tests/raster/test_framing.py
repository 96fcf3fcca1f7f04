import numpy as np
import pytest

from vectorark.raster.check import mismatch
from vectorark.raster.framing import frame_image
from vectorark.raster.outline import outline_of
from vectorark.raster.params import ViewParams
from vectorark.rejection import Reason, Rejected
from vectorark.svg.geometry.rasterise import rasterise

ART = '<rect x="30.3" y="20.6" width="80" height="40" fill="{}"/><circle cx="55" cy="40" r="12" fill="red"/>'


def assert_framed(framed, size):
    """The art's 80 units fill the 120 box, around its centre."""
    unit = size / 128
    assert framed.from_frame[0, 0] * 120 == pytest.approx(80 * unit, abs=0.4)
    assert (framed.from_frame @ (64, 64, 1))[:2] == pytest.approx((70.3 * unit, 40.6 * unit), abs=0.3)


@pytest.mark.parametrize("size", [200, 500, 1500])
@pytest.mark.parametrize(
    ("colour", "page"), [("navy", "none"), ("white", "none"), ("navy", "white"), ("white", "#123")]
)
def test_an_input_is_outlined_like_its_drawing(render, drawn, colour, page, size):
    image = render(f'<rect width="128" height="128" fill="{page}"/>' + ART.format(colour), size)[: size * 3 // 4]
    framed = frame_image(image, ViewParams())
    assert_framed(framed, size)
    assert max(mismatch(outline_of(framed.rgb, ViewParams()), rasterise(drawn(ART.format(colour)), 224))) < 0.01


@pytest.mark.parametrize("blur", [0.5, 1.5])
def test_blur_does_not_move_the_frame(picture, blur):
    assert_framed(frame_image(picture(ART.format("navy"), 256, blur), ViewParams()), 256)


def test_a_picture_without_a_page_is_framed_whole(picture):
    stripes = "".join(f'<rect x="{32 * n}" width="32" height="128" fill="#{3 * n}08"/>' for n in range(4))
    framed = frame_image(picture(stripes, 240), ViewParams())
    assert framed.from_frame[:2].ravel() == pytest.approx([2, 0, -8, 0, 2, -8])


def test_a_single_pixel_of_ink_is_framed():
    image = np.zeros((5, 5, 4), np.uint8)
    image[1, 3] = 255
    assert (frame_image(image, ViewParams()).from_frame @ (64, 64, 1))[:2] == pytest.approx((3.5, 1.5))


@pytest.mark.parametrize("image", [np.zeros((9, 9, 4), np.uint8), np.full((9, 20, 3), 200, np.uint8)])
def test_a_blank_picture_is_refused(image):
    with pytest.raises(Rejected) as caught:
        frame_image(image, ViewParams())
    assert caught.value.reason == Reason.BLANK
