import cv2
import pytest
from pictures import WHITE, damaged, drawn

from vectorark.recover.picture import examine

SCENE = WHITE + '<path d="M12 15L88 30L40 88z" fill="#c21"/><circle cx="50" cy="45" r="12" fill="#028"/>'


@pytest.mark.parametrize("sigma", [0.7, 1.0, 1.4])
def test_measures_blur(sigma):
    picture = examine(cv2.GaussianBlur(drawn(SCENE), (0, 0), sigma))
    assert picture.blur / picture.scale == pytest.approx(sigma, abs=0.1)


def test_a_clean_picture_has_no_blur_or_noise():
    picture = examine(drawn(SCENE))
    assert (picture.blur, picture.colour_blur, picture.noise, picture.scale) == (0, 0, 0, 1)


def test_soft_shadows_do_not_make_a_sharp_picture_blurry():
    glows = "".join(f'<circle cx="{x}" cy="{y}" r="9" filter="url(#f)"/>' for x in (20, 50, 80) for y in (20, 50))
    body = '<filter id="f" x="-1" y="-1" width="3" height="3"><feGaussianBlur stdDeviation="1.5"/></filter>' + glows
    picture = examine(drawn(WHITE + body + '<circle cx="50" cy="83" r="14"/>'))
    assert (picture.blur, picture.scale) == (0, 1)


def test_jpeg_shows_as_noise_and_as_blur_of_chroma():
    for quality in (92, 40):
        picture = examine(damaged(drawn(SCENE), 0, quality))
        assert picture.noise > 0.5
        assert picture.colour_blur > picture.blur + 0.4


def test_large_and_blurry_pictures_are_reduced():
    picture = examine(drawn(SCENE, 2048)[:1001])
    assert 900**2 < picture.pixels[..., 0].size <= 1025**2
    assert picture.pixels.shape[:2] == pytest.approx((1001 * picture.scale, 2048 * picture.scale), abs=0.02)
    assert examine(cv2.GaussianBlur(drawn(SCENE, 800), (0, 0), 4)).blur < 1
