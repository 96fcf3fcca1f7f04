"""How closely two uint8 RGB pictures agree."""

import cv2
import numpy as np

from vectorark.kernels import Array, kernel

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
    first, second = (np.ascontiguousarray(picture).reshape(len(picture), -1) for picture in (a, b))
    return float(_similarities(first, second, window, first.shape[1] // a.shape[1]).mean())


@kernel
def _similarities(a: Array, b: Array, window: int, channels: int) -> Array:
    """Each column's mean SSIM, over the windows that lie within the picture. Channels are interleaved along a row.

    In terms of the difference d = x − y, each factor is 1 − (d's part) / (total): 2·μx·μy = μx² + μy² − μd², and
    2·cov = var x + var y − var d. The sums are of whole numbers, so they are exact.
    """
    height, width = a.shape
    inner, n = width - (window - 1) * channels, float(window * window)
    down, across, total = np.zeros((4, width), np.int32), np.empty((4, inner)), np.zeros(inner)
    for row in range(height):
        _add_row(down, a[row], b[row], 1)
        if row + 1 < window:
            continue
        for kind in range(4):
            sums = across[kind]
            sums[:] = 0
            for shift in range(window):
                shifted = down[kind, shift * channels :]
                for i in range(inner):
                    sums[i] += shifted[i]
        xs, ys, squares, errors = across[0], across[1], across[2], across[3]
        for i in range(inner):
            means, apart = xs[i] * xs[i] + ys[i] * ys[i], (xs[i] - ys[i]) ** 2
            light, contrast = means + _C1 * n * n, n * squares[i] - means + _C2 * n * (n - 1)
            total[i] += (light - apart) * (contrast - (n * errors[i] - apart)) / (light * contrast)
        _add_row(down, a[row + 1 - window], b[row + 1 - window], -1)
    return total / (height - window + 1)


@kernel
def _add_row(sums: Array, a: Array, b: Array, sign: int) -> None:
    """To the running sums of x, y, x² + y² and (x − y)²."""
    xs, ys, squares, errors = sums[0], sums[1], sums[2], sums[3]
    for i in range(len(a)):
        x, y = np.int32(a[i]), np.int32(b[i])
        xs[i] += sign * x
        ys[i] += sign * y
        squares[i] += sign * (x * x + y * y)
        errors[i] += sign * (x - y) * (x - y)


def _check_pair(a: Array, b: Array) -> None:
    if a.shape != b.shape or a.dtype != np.uint8 or b.dtype != np.uint8:
        raise ValueError(f"expected two uint8 pictures of one shape, not {a.dtype} {a.shape} and {b.dtype} {b.shape}")
