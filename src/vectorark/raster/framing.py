"""Frame an input picture as training frames a drawing: its ink fills the 120 box, centred, on a contrasting page."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from vectorark.kernels import Array
from vectorark.raster.background import on_contrasting_page
from vectorark.raster.params import OUTLINE_SIZE, ViewParams
from vectorark.rejection import Reason, Rejected
from vectorark.svg import affine
from vectorark.svg.drawing import FRAME, PADDING

NOISE = 8  # levels of one channel by which a page may vary
PAGE_SHARE = 0.5  # of the picture's border, that a page's colour must cover
MAX_ENLARGEMENT = 3  # beyond it, edges are blurred wider than in any view


class FramedImage(NamedTuple):
    rgb: Array  # square; what `outline_of` takes
    from_frame: Array  # 3×3 similarity, from the 128 frame to the input's pixels
    rgba: Array  # the same square on the input's own page, premultiplied


def frame_image(image: Array, params: ViewParams) -> FramedImage:
    """Frame uint8 RGB or premultiplied RGBA, as near to its own resolution as training goes.

    Ink is whatever differs from the page: transparency if there is any, or else the colour of the picture's border.
    A picture with neither is ink from edge to edge. Raises `Rejected` if there is no ink.
    """
    rgba = cv2.cvtColor(image, cv2.COLOR_RGB2RGBA) if image.shape[2] == 3 else image
    page = _page_colour(rgba)
    ink = cv2.absdiff(rgba, np.full_like(rgba, page))
    columns, rows = ink.max(axis=0).max(axis=1), ink.reshape(len(ink), -1).max(axis=1)
    if rows.max() <= NOISE:
        raise Rejected(Reason.BLANK, "the picture is one flat colour")
    (left, right), (top, bottom) = _extent(columns), _extent(rows)
    unit = max(right - left, bottom - top) / (FRAME - 2 * PADDING)
    from_frame = affine.scaling(unit, (left + right - unit * FRAME) / 2, (top + bottom - unit * FRAME) / 2)
    native = math.ceil(unit * FRAME)
    size = min(max(native, min(params.min_resolution, MAX_ENLARGEMENT * native)), OUTLINE_SIZE)
    square = _resampled(rgba, from_frame, size, page)
    return FramedImage(on_contrasting_page(square), from_frame, square)


def _page_colour(rgba: Array) -> Array:
    border = np.concatenate([rgba[0], rgba[-1], rgba[:, 0], rgba[:, -1]])
    colour = np.median(border, axis=0)
    uniform = (np.abs(border - colour).max(axis=1) <= NOISE).mean() > PAGE_SHARE
    return colour.astype(np.uint8) if uniform and rgba[..., 3].min() == 255 else np.zeros(4, np.uint8)


def _extent(profile: Array) -> tuple[float, float]:
    """Where the ink begins and ends, given the strongest ink in each row or column."""
    return _onset(profile), len(profile) - _onset(profile[::-1])


def _onset(profile: Array) -> float:
    """Where a sharp edge would stand that held as much ink as the first rise does, so that blur doesn't move it."""
    first = end = int(np.argmax(profile > NOISE))
    while end + 1 < len(profile) and profile[end + 1] > int(profile[end]) + NOISE // 2:
        end += 1
    return end + 1 - float(profile[first : end + 1].sum()) / float(profile[end])


def _resampled(rgba: Array, from_frame: Array, size: int, page: Array) -> Array:
    step = affine.scale_of(from_frame) * FRAME / size
    to_input = affine.compose(from_frame, affine.scaling(FRAME / size))
    if step > 1.5:  # interpolation alone would skip thin lines
        height, width = rgba.shape[:2]
        columns, rows = math.ceil(width / step), math.ceil(height / step)
        rgba = cv2.resize(rgba, (columns, rows), interpolation=cv2.INTER_AREA)
        to_input = affine.compose(affine.matrix(columns / width, 0, 0, rows / height, 0, 0), to_input)
    # OpenCV puts a pixel's centre at a whole number, and SVG its corner.
    centres = affine.compose(affine.translation(-0.5, -0.5), to_input, affine.translation(0.5, 0.5))
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    square = cv2.warpAffine(rgba, centres[:2], (size, size), flags=flags, borderValue=page.tolist())
    # An enlarged edge is a straight ramp, with no steepest point to trace until it is blurred.
    return cv2.GaussianBlur(square, (0, 0), 0.5 / step) if step < 0.9 else square
