"""The input at a size fit to work on, with its blur and noise, and a candidate as that input would show it."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from vectorark.kernels import Array
from vectorark.recover.candidate import Candidate, page_of
from vectorark.recover.damage import edge_blur, is_jagged, noise_level
from vectorark.recover.fineness import is_fine
from vectorark.svg import affine
from vectorark.svg.drawing import FRAME, Drawing, Page
from vectorark.svg.geometry.rasterise import paint_shapes

FULL_SIDE = 1024  # a picture is reduced to the area of this square
FINE_SIDE = 2048  # or of this one, if it has fine print
MAX_SIDE = 8192
FINE_SPAN = 448  # fine print is followed as closely as a picture of this size
MAX_BLUR, REDUCED_BLUR = 1.3, 0.5  # pixels; a blurrier picture loses nothing by being reduced
MIN_SIDE = 48  # blur alone never reduces a picture below this
JAGGED_BLUR, JAGGED_NOISE = 0.7, 1.5  # steps without anti-aliasing are smoothed by this much, and count as noise
MISFIT = 0.7  # levels of noise for each pixel of blur, which is never quite Gaussian
NOISY = 1.0  # levels; ordinary JPEG reaches this

# RGBA to JPEG's luma and chroma, and alpha. Each is scaled so that distances are near those in RGBA.
TO_PLANES = np.array(
    [[0.518, 1.017, 0.197, 0], [-0.304, -0.596, 0.9, 0], [0.785, -0.657, -0.128, 0], [0, 0, 0, 1.5]], np.float32
)
FROM_PLANES = np.linalg.inv(TO_PLANES)


class Picture(NamedTuple):
    pixels: Array  # uint8 premultiplied RGBA
    scale: float  # these pixels to one of the input's
    size: tuple[int, int]  # the input's width and height
    blur: float  # σ in these pixels, beyond a pixel's own area
    colour_blur: float  # likewise, of chroma, which JPEG and WebP store at half size
    noise: float  # levels of 255
    fine: bool = False  # much of it is as thin as small lettering

    @property
    def page(self) -> Page:
        return page_of(self.size)

    @property
    def span(self) -> float:
        """The side, in these pixels, of a square picture that would be followed as closely."""
        side = math.sqrt(self.size[0] * self.size[1]) * self.scale
        return min(side, FINE_SPAN) if self.fine else side

    @property
    def doubt(self) -> float:
        """How far, in these pixels, an edge of good contrast may be from where it seems to be."""
        return 0.12 + 0.05 * min(self.noise / NOISY, 3) + 0.03 * self.blur

    @property
    def tolerance(self) -> float:
        """How far writing may move an edge, in frame units."""
        spanned = min(max(1.5 * self.doubt * FRAME / self.span, 0.07), 0.2)
        return spanned * self.span / (max(self.size) * self.scale)

    @property
    def blurs(self) -> Array:
        return np.array([self.blur, self.colour_blur, self.colour_blur, self.blur])

    @property
    def trust(self) -> Array:
        """The weight of each plane. Lossy formats keep luma best."""
        chroma = 1 / (1 + 2 * min(self.noise / NOISY, 1))
        return np.array([1, chroma, chroma, 1], np.float32)


def examine(rgba: Array) -> Picture:
    height, width = rgba.shape[:2]
    most, side = min(1.0, MAX_SIDE / max(width, height)), math.sqrt(width * height)
    pixels, scale = _reduced(rgba, min(most, FULL_SIDE / side))
    fine = is_fine(pixels)
    if fine and side > FULL_SIDE:
        pixels, scale = _reduced(rgba, min(most, FINE_SIDE / side))
    if is_jagged(pixels):
        smooth = cv2.GaussianBlur(pixels, (0, 0), JAGGED_BLUR, borderType=cv2.BORDER_REFLECT)
        return Picture(smooth, scale, (width, height), JAGGED_BLUR, JAGGED_BLUR, JAGGED_NOISE, fine)
    planes = to_planes(pixels)
    blur = edge_blur(planes, 0, 3)
    while blur > MAX_BLUR and max(pixels.shape) > MIN_SIDE + 1:  # a wide blur measures too narrow at first
        pixels, scale = _reduced(rgba, scale * max(REDUCED_BLUR / blur, MIN_SIDE / max(pixels.shape)))
        planes = to_planes(pixels)
        blur = edge_blur(planes, 0, 3)
    noise = noise_level(pixels)
    colour_blur = min(max(edge_blur(planes, 1, 2), blur), math.hypot(blur, 1.2)) if noise else blur
    return Picture(pixels, scale, (width, height), blur, colour_blur, max(noise, MISFIT * blur), fine)


def _reduced(rgba: Array, most: float) -> tuple[Array, float]:
    """The picture and its scale: `most`, or a little less if both sides then come nearer to whole pixels."""
    if most == 1:
        return np.ascontiguousarray(rgba), 1.0
    longer, shorter = max(rgba.shape[:2]), min(rgba.shape[:2])
    scales = np.arange(round(longer * most), 0.9 * longer * most, -1) / longer
    scale = float(scales[np.abs(scales * shorter - np.rint(scales * shorter)).clip(0.02).argmin()])
    height, width = (max(round(side * scale), 1) for side in rgba.shape[:2])
    return cv2.resize(rgba, (width, height), interpolation=cv2.INTER_AREA), scale


def to_planes(rgba: Array) -> Array:
    return cv2.transform(rgba.astype(np.float32), TO_PLANES)


def blurred(planes: Array, picture: Picture) -> Array:
    """Planes blurred as the picture's are."""
    result = _gaussian(planes, picture.blur)
    if picture.colour_blur > picture.blur:
        result = result.copy() if result is planes else result
        result[..., 1:3] = _gaussian(planes, picture.colour_blur)[..., 1:3]
    return result


def _gaussian(planes: Array, sigma: float) -> Array:
    """A sampled Gaussian this narrow has too little variance, so three taps are given the right one."""
    if not sigma:
        return planes
    taps = np.array([0.5, 1 / sigma**2 - 1, 0.5]) * sigma**2
    if sigma > 0.6:
        taps = cv2.getGaussianKernel(2 * math.ceil(3 * sigma) + 1, sigma)
    return cv2.sepFilter2D(planes, -1, taps, taps, borderType=cv2.BORDER_REFLECT)


def in_pixels(candidate: Candidate, picture: Picture) -> Drawing:
    return candidate.drawing().transformed(affine.compose(affine.scaling(picture.scale), candidate.page.from_frame))


def planes_of(drawing: Drawing, picture: Picture) -> Array:
    """A drawing whose units are the picture's pixels, as the picture would show it."""
    height, width = picture.pixels.shape[:2]
    return blurred(to_planes(paint_shapes(drawing.geometry, drawing.paints, 1.0, width, height, 16)), picture)


def rendered(candidate: Candidate, picture: Picture) -> Array:
    """Float premultiplied RGBA from 0 to 255, to set beside `picture.pixels`."""
    return cv2.transform(planes_of(in_pixels(candidate, picture), picture), FROM_PLANES).clip(0, 255)
