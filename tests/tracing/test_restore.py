import cv2
from pictures import WHITE, damaged, drawn, error_of

from vectorark.recover.picture import examine
from vectorark.tracing.restore import restored

SCENE = WHITE + '<path d="M12 15L88 30L40 88z" fill="#c21"/><circle cx="50" cy="45" r="12" fill="#028"/>'


def test_undoes_most_of_blur_and_jpeg():
    truth, image = drawn(SCENE), damaged(drawn(SCENE))
    assert error_of(restored(examine(image))[0], truth) < error_of(image, truth) / 3


def test_enlarges_better_than_interpolation():
    small = drawn(SCENE, 50)
    large, zoom = restored(examine(small))
    truth = drawn(SCENE, 50 * zoom)
    assert error_of(large, truth) < 0.6 * error_of(
        cv2.resize(small, truth.shape[:2], None, 0, 0, cv2.INTER_CUBIC), truth
    )
