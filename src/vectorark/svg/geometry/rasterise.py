"""Paint a drawing into pixels: exact coverage across a row, sampled down it."""

import numpy as np

from vectorark.kernels import Array, inner, kernel
from vectorark.svg.drawing import FRAME, Drawing, Geometry
from vectorark.svg.geometry.edges import paint_edges
from vectorark.svg.geometry.scan import SUBPIXELS, spans

FLATNESS = 0.03  # pixels


def rasterise(drawing: Drawing, size: int, lines: int = 4) -> Array:
    """The frame as (size, size, 4) premultiplied RGBA, from `lines` samples down each pixel."""
    return paint_shapes(drawing.geometry, drawing.paints, size / FRAME, size, size, lines)


def over(image: Array, background: tuple[int, int, int]) -> Array:
    """Premultiplied RGBA on a plain background, as RGB."""
    return _over(image.ravel(), *background).reshape(*image.shape[:2], 3)


@kernel
def _over(rgba: Array, red: int, green: int, blue: int) -> Array:
    """(n + 128) · 257 >> 16 is n / 255, rounded, in a form that vectorises."""
    rgb = np.empty(len(rgba) // 4 * 3, np.uint8)
    for i in range(len(rgba) // 4):
        clear = 255 - rgba[4 * i + 3]
        rgb[3 * i] = min(rgba[4 * i] + ((red * clear + 128) * 257 >> 16), 255)
        rgb[3 * i + 1] = min(rgba[4 * i + 1] + ((green * clear + 128) * 257 >> 16), 255)
        rgb[3 * i + 2] = min(rgba[4 * i + 2] + ((blue * clear + 128) * 257 >> 16), 255)
    return rgb


@inner
def _blend(pixels: Array, first: int, last: int, colour: int, alpha: int) -> None:
    """Source-over on packed pixels, with `alpha` out of 256. Two channels share each multiplication."""
    if alpha == 256:
        for i in range(first, last):
            pixels[i] = colour
    elif alpha > 0:
        even, odd = (colour & 0xFF00FF) * alpha + 0x800080, (colour >> 8 & 0xFF00FF) * alpha + 0x800080
        for i in range(first, last):
            below = np.int64(pixels[i])
            low, high = (below & 0xFF00FF) * (256 - alpha) + even, (below >> 8 & 0xFF00FF) * (256 - alpha) + odd
            pixels[i] = (low >> 8 & 0xFF00FF) | (high & 0xFF00FF00)


@kernel
def _paint_runs(pixels: Array, width: int, runs: Array, lines: int, rgba: Array) -> None:
    """Sum each pixel row's runs as steps in coverage, then blend the stretches between the steps."""
    colour = rgba[0] + rgba[1] * 2**8 + rgba[2] * 2**16 + 255 * 2**24
    to_alpha = rgba[3] / 255 * 256 / (SUBPIXELS * lines)
    steps, i = np.zeros(width + 2, np.int64), 0
    while i < len(runs):
        y, x, end = runs[i, 0] // lines, width, 0
        while i < len(runs) and runs[i, 0] < (y + 1) * lines:
            left, right = runs[i, 1], runs[i, 2]
            steps[left >> 8] += SUBPIXELS - (left & 255)
            steps[(left >> 8) + 1] += left & 255
            steps[right >> 8] -= SUBPIXELS - (right & 255)
            steps[(right >> 8) + 1] -= right & 255
            x, end, i = min(x, left >> 8), max(end, (right >> 8) + 2), i + 1
        coverage = 0
        while x < end:
            coverage += steps[x]
            steps[x], first, x = 0, x, x + 1
            while x < end and steps[x] == 0:
                x += 1
            _blend(pixels, y * width + first, y * width + min(x, width), colour, int(coverage * to_alpha + 0.5))


@kernel
def paint_shapes(geometry: Geometry, paints: Array, scale: float, width: int, height: int, lines: int) -> Array:
    pixels = np.zeros(height * width, np.uint32)
    for shape in range(len(paints)):
        for stroke in (False, True):
            rgba = paints[shape].stroke if stroke else paints[shape].fill
            if rgba[3]:
                edges = paint_edges(geometry, shape, paints, stroke, FLATNESS / scale)
                runs = spans(edges, False, scale, scale * lines, width, height * lines)
                _paint_runs(pixels, width, runs, lines, rgba)
    return pixels.view(np.uint8).reshape(height, width, 4)
