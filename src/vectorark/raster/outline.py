"""The model's input: a picture's boundaries as black lines on white. Training and inference share `outline_of`."""

import math
from collections.abc import Callable

import cv2
import numpy as np

from vectorark.kernels import Array, kernel
from vectorark.raster.background import on_contrasting_page
from vectorark.raster.boundaries import trace_boundaries
from vectorark.raster.canny import trace_canny
from vectorark.raster.chains import trace_cracks
from vectorark.raster.params import OUTLINE_SIZE, Tracer, ViewParams
from vectorark.raster.regions import find_regions
from vectorark.raster.trace import TraceError
from vectorark.rejection import Reason, Rejected
from vectorark.svg.drawing import Drawing
from vectorark.svg.geometry.rasterise import rasterise

TRACERS: dict[Tracer, Callable[[Array], Array]] = {
    "cracks": lambda rgb: trace_cracks(find_regions(rgb)),
    "vtracer": lambda rgb: trace_boundaries(find_regions(rgb)),
    "canny": lambda rgb: trace_canny(rgb),
}


def outline_of(rgb: Array, params: ViewParams) -> Array:
    """The (448, 448) uint8 outline of a square picture of the frame, at any resolution. Raises `TraceError`."""
    lines = TRACERS[params.tracer](rgb)
    return _stroke(lines * (OUTLINE_SIZE / len(rgb)), OUTLINE_SIZE, params.stroke_width)


def colour_of(rgb: Array) -> Array:
    """What a model with `input: colour` sees instead: the same picture as (448, 448, 3), alike on every processor."""
    return cv2.resize(rgb, (OUTLINE_SIZE, OUTLINE_SIZE), interpolation=cv2.INTER_LINEAR_EXACT)


def draw_outline(drawing: Drawing, params: ViewParams) -> Array:
    """The outline of a drawing, traced clean. Raises `Rejected` if VTracer fails."""
    try:
        return outline_of(on_contrasting_page(rasterise(drawing, OUTLINE_SIZE)), params)
    except TraceError as error:
        raise Rejected(Reason.CRASHED, str(error)) from error


@kernel
def _stroke(lines: Array, size: int, width: float) -> Array:
    """A pixel whose centre is d from the nearest line is covered by clamp(width/2 + 1/2 − d, 0, 1)."""
    page = np.full((size, size), 255, np.uint8)
    reach = width / 2 + 0.5
    for line in range(len(lines)):
        x0, y0, x1, y1 = lines[line, 0] - 0.5, lines[line, 1] - 0.5, lines[line, 2] - 0.5, lines[line, 3] - 0.5
        dx, dy = x1 - x0, y1 - y0
        inverse = 1 / max(dx * dx + dy * dy, 1e-12)
        for y in range(max(math.ceil(min(y0, y1) - reach), 0), min(math.ceil(max(y0, y1) + reach), size)):
            for x in range(max(math.ceil(min(x0, x1) - reach), 0), min(math.ceil(max(x0, x1) + reach), size)):
                along = min(max(((x - x0) * dx + (y - y0) * dy) * inverse, 0.0), 1.0)
                distance = math.sqrt((x - x0 - along * dx) ** 2 + (y - y0 - along * dy) ** 2)
                page[y, x] = min(page[y, x], int(255 * max(distance - reach + 1, 0.0) + 0.5))
    return page
