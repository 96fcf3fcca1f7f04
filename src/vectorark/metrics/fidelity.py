"""How closely two uint8 RGB pictures agree."""

import cv2
import numpy as np

from vectorark.kernels import Array

_C1, _C2 = (0.01 * 255) ** 2, (0.03 * 255) ** 2


def mse(a: Array, b: Array) -> float:
    """The mean squared difference, on values in [0, 1]."""
    _check_pair(a, b)
    return cv2.norm(a, b, cv2.NORM_L2SQR) / (a.size * 255**2)


def l1(a: Array, b: Array) -> float:
    """The mean absolute difference, on values in [0, 1]."""
    _check_pair(a, b)
    return cv2.norm(a, b, cv2.NORM_L1) / (a.size * 255)


def siou(a: Array, b: Array) -> float:
    """The intersection over the union of the pixels that are darker than mid-grey; 1 if neither picture has any."""
    _check_pair(a, b)
    first, second = (cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) < 128 for picture in (a, b))
    union = np.count_nonzero(first | second)
    return float(np.count_nonzero(first & second) / union) if union else 1.0


def ssim(a: Array, b: Array, window: int = 7) -> float:
    """Structural similarity as scikit-image has it: a uniform window, sample covariances, the mean over channels."""
    _check_pair(a, b)
    if window < 3 or window % 2 == 0 or window > min(a.shape[:2]):
        raise ValueError(f"the window must be odd, at least 3 and within the {a.shape[:2]} picture, not {window}")
    edge, pixels = window // 2, window**2

    def mean(values: Array) -> Array:
        return cv2.blur(values, (window, window))[edge:-edge, edge:-edge]

    # In terms of the difference d = x − y, each factor is 1 − (d's part) / (total), so that float32 loses nothing
    # where the pictures agree: 2·μx·μy = μx² + μy² − μd², and 2·cov = var x + var y − var d.
    x, y = a.astype(np.float32), b.astype(np.float32)
    squared_means = mean(x) ** 2 + mean(y) ** 2
    squared_shift = mean(x - y) ** 2
    variances = mean(x * x + y * y) - squared_means
    noise = mean((x - y) ** 2) - squared_shift
    luminance = 1 - squared_shift / (squared_means + _C1)
    structure = 1 - noise / (variances + _C2 * (pixels - 1) / pixels)
    return float(np.mean(luminance * structure, dtype=np.float64))


def _check_pair(a: Array, b: Array) -> None:
    if a.shape != b.shape or a.dtype != np.uint8 or b.dtype != np.uint8:
        raise ValueError(f"expected two uint8 pictures of one shape, not {a.dtype} {a.shape} and {b.dtype} {b.shape}")
