"""Whether a picture is largely small lettering, or other marks that are a pixel or two wide."""

import cv2
import numpy as np

from vectorark.kernels import Array
from vectorark.recover.damage import noise_level

STRONG = 60  # levels
THIN_SHARE = 0.1  # of the pixels at edges; a picture of nothing but hairlines has about 0.4
LEAST_THIN = 200  # pixels
PAPER = 12  # levels that plain paper varies by


def is_fine(rgba: Array) -> bool:
    """The grain of a photograph is thin too, so a noisy picture must also be mostly plain paper."""
    square = np.ones((3, 3), np.uint8)
    edges, ridges, valleys = (
        cv2.bitwise_not(cv2.inRange(cv2.morphologyEx(rgba, operation, square), (0,) * 4, (STRONG,) * 4))
        for operation in (cv2.MORPH_GRADIENT, cv2.MORPH_TOPHAT, cv2.MORPH_BLACKHAT)
    )
    if cv2.countNonZero(cv2.bitwise_or(ridges, valleys)) <= max(THIN_SHARE * cv2.countNonZero(edges), LEAST_THIN):
        return False
    few = rgba[::3, ::3].reshape(-1, 4)
    return np.median(np.abs(few - np.median(few, axis=0)).max(axis=1)) < PAPER or not noise_level(rgba)
