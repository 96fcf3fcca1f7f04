"""Compare a drawing with resvg's render of the file that it came from."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from vectorark.kernels import Array
from vectorark.svg import affine
from vectorark.svg.compare import differing_pixels
from vectorark.svg.drawing import FRAME, Drawing
from vectorark.svg.geometry.bounds import Box
from vectorark.svg.geometry.rasterise import paint_shapes
from vectorark.svg.renderer import render_page
from vectorark.svg.write import write_svg

SIZE = 128
SUPERSAMPLING = 4, 12
SEAM = 128  # levels: the most that a seam changes a pixel that is not supersampled
PROBE = 15  # pixels a side
CLOSE_UP_BELOW = 0.6  # a drawing that takes less of its page is checked close up as well


class Window(NamedTuple):
    """An image's size, and where the page lies in its pixels. The page covers the image, and ends between pixels."""

    page: Box
    width: int
    height: int


def mismatch(drawing: Drawing, reference: str) -> str | None:
    """Where the drawing differs from the reference, in words, or None."""
    for window in _windows(drawing):
        doubtful = differing_pixels(_painted(drawing, window), render_page(reference, *window))
        for suspects in _parts(doubtful):
            if where := _confirmed(drawing, reference, suspects, window):
                return where
    return None


def _parts(doubtful: Array) -> Iterator[Array]:
    """The doubtful pixels, if any. Of many, a few of the densest come first, which settles most gradients."""
    if (count := np.count_nonzero(doubtful)) > PROBE**2:
        y, x = np.unravel_index(cv2.blur(doubtful * np.float32(1), (PROBE, PROBE)).argmax(), doubtful.shape)
        rows, columns = np.ogrid[: doubtful.shape[0], : doubtful.shape[1]]
        yield doubtful & (abs(rows - y) <= PROBE // 2) & (abs(columns - x) <= PROBE // 2)
    if count:
        yield doubtful


def _confirmed(drawing: Drawing, reference: str, doubtful: Array, window: Window) -> str | None:
    """Two renderers disagree on slivers and hairlines; one renderer does not.

    Seams between shapes that only touch fade as the picture is supersampled, while what is really wrong stays as it is.
    """
    written = write_svg(drawing, on_page=True)
    for factor in SUPERSAMPLING:
        window = _around(doubtful, window)
        ours, theirs = (_supersampled(svg, window, factor) for svg in (written, reference))
        if not (doubtful := differing_pixels(ours, theirs)).any():
            return None
        if cv2.absdiff(ours, theirs)[doubtful].max() > SEAM / factor:
            break
    (y, x), (left, top, right, bottom) = np.argwhere(doubtful)[0], window.page
    return f"{(x - left) / (right - left):.0%} across and {(y - top) / (bottom - top):.0%} down the page"


def _around(pixels: Array, window: Window) -> Window:
    """The part of a window that holds the marked pixels and their surroundings."""
    x, y, width, height = cv2.boundingRect(cv2.dilate(pixels.view(np.uint8), np.ones((5, 5), np.uint8)))
    left, top, right, bottom = window.page
    return Window((left - x, top - y, right - x, bottom - y), width, height)


def _windows(drawing: Drawing) -> Iterator[Window]:
    page_x, page_y, *sides = drawing.page.view_box
    width, height = (max(1, round(side * SIZE / max(sides))) for side in sides)
    yield Window((0, 0, width, height), width, height)
    scale, _, _, _, frame_x, frame_y = affine.entries(drawing.page.from_frame)
    if scale * FRAME < CLOSE_UP_BELOW * max(sides):
        zoom = SIZE / (scale * FRAME)
        width, height = (max(1, round(side * zoom)) for side in sides)
        left, top = (max(0, math.floor(offset * zoom)) for offset in (frame_x - page_x, frame_y - page_y))
        yield Window((-left, -top, width - left, height - top), min(SIZE, width - left), min(SIZE, height - top))


def _painted(drawing: Drawing, window: Window) -> Array:
    (x, y, width, height), (left, top, right, bottom) = drawing.page.view_box, window.page
    to_pixels = affine.matrix((right - left) / width, 0, 0, (bottom - top) / height, left, top)
    placed = drawing.transformed(affine.compose(to_pixels, affine.translation(-x, -y), drawing.page.from_frame))
    return paint_shapes(placed.geometry, placed.paints, 1.0, window.width, window.height, 4)


def _supersampled(svg: str, window: Window, factor: int) -> Array:
    left, top, right, bottom = (side * factor for side in window.page)
    image = render_page(svg, (left, top, right, bottom), window.width * factor, window.height * factor)
    return cv2.resize(image, (window.width, window.height), interpolation=cv2.INTER_AREA)
