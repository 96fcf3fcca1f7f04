import cv2
import numpy as np
import pytest
from skimage.metrics import structural_similarity

from vectorark.metrics.fidelity import mse, ssim


def pairs():
    rng = np.random.default_rng(0)
    noise = rng.integers(0, 256, (2, 61, 47, 3), dtype=np.uint8)
    white = np.full((448, 448, 3), 255, np.uint8)
    icon = cv2.circle(white.copy(), (200, 230), 150, (250, 200, 30), -1, cv2.LINE_AA)
    return {
        "noise": tuple(noise),
        "negative": (noise[0], 255 - noise[0]),
        "one window": (noise[0, :11, :11], noise[1, :11, :11]),
        "blurred": (icon, cv2.GaussianBlur(icon, (0, 0), 1.5)),
        "shifted": (icon, np.roll(icon, 3, axis=1)),
        "white page": (icon, white),
        "black page": (white, white * 0),
        "faint noise on white": (white, white - rng.integers(0, 12, white.shape, dtype=np.uint8)),
        "strided": (icon[::2, ::-2], white[::2, ::2]),
    }


@pytest.mark.parametrize("window", [7, 11])
@pytest.mark.parametrize(("a", "b"), pairs().values(), ids=pairs())
def test_agrees_with_scikit_image_and_numpy(a, b, window):
    assert ssim(a, b, window) == pytest.approx(structural_similarity(a, b, win_size=window, channel_axis=2), abs=2e-5)
    assert mse(a, b) == pytest.approx(np.mean((a / 255 - b / 255) ** 2), rel=1e-9)


def test_equal_pictures_score_exactly():
    picture, _ = pairs()["blurred"]
    assert (ssim(picture, picture), mse(picture, picture)) == (1, 0)


@pytest.mark.parametrize("metric", [ssim, mse])
def test_pictures_that_cannot_be_compared_are_refused(metric):
    picture = np.zeros((16, 16, 3), np.uint8)
    for other in picture[:8], picture.astype(float):
        with pytest.raises(ValueError, match="two uint8 pictures of one shape"):
            metric(picture, other)


def test_a_picture_smaller_than_the_window_is_refused():
    picture = np.zeros((5, 16, 3), np.uint8)
    with pytest.raises(ValueError, match="window"):
        ssim(picture, picture)
