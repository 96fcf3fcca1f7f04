"""Compare a drawing with resvg's render of the file that it came from."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import cv2

from vectorark.kernels import Array
from vectorark.svg import affine
from vectorark.svg.compare import difference
from vectorark.svg.drawing import FRAME, Drawing
from vectorark.svg.geometry.bounds import Box
from vectorark.svg.geometry.rasterise import paint_shapes
from vectorark.svg.reference import render_page
from vectorark.svg.write import write_svg

SIZE = 128
LIMIT = 0.35  # see `compare`
SUPERSAMPLING = 4
CLOSE_UP_BELOW = 0.6  # a drawing that takes less of its page is checked close up as well


class Window(NamedTuple):
    """An image's size, and where the page lies in its pixels. The page covers the image, and ends between pixels."""

    page: Box
    width: int
    height: int


def mismatch(drawing: Drawing, reference: str) -> str | None:
    """Where the drawing differs from the reference, in words, or None."""
    for window in _windows(drawing):
        if difference(_painted(drawing, window), render_page(reference, *window)).score <= LIMIT:
            continue
        # Two renderers disagree on slivers, seams and hairlines. One renderer, supersampled, does not.
        ours = _supersampled(write_svg(drawing, on_page=True), window)
        score, x, y = difference(ours, _supersampled(reference, window))
        if score > LIMIT:
            left, top, right, bottom = window.page
            return f"{(x - left) / (right - left):.0%} across and {(y - top) / (bottom - top):.0%} down the page"
    return None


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


def _supersampled(svg: str, window: Window) -> Array:
    left, top, right, bottom = (side * SUPERSAMPLING for side in window.page)
    image = render_page(svg, (left, top, right, bottom), window.width * SUPERSAMPLING, window.height * SUPERSAMPLING)
    return cv2.resize(image, (window.width, window.height), interpolation=cv2.INTER_AREA)
