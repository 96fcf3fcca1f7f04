"""Paint and order colourless polygons so that they reproduce a picture. docs/recovery.md describes the steps."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from vectorark.kernels import Array
from vectorark.polygon.polygons import Polygons
from vectorark.polygon.reorder import reordered
from vectorark.polygon.rounded import to_geometry
from vectorark.recover.cells import Cells, cut_cells
from vectorark.recover.fills import fill_colours
from vectorark.recover.masks import FILL, STROKE, Mask, mask_of
from vectorark.recover.modes import settle_colours
from vectorark.recover.order import paint_order, search_order
from vectorark.recover.page import page_colour
from vectorark.recover.peel import peel_stack
from vectorark.recover.pens import fit_pen, shared_widths, width_step
from vectorark.recover.restack import purify, restack
from vectorark.recover.stack import Stack, cell_errors
from vectorark.recover.strokes import Band, probe_stroke
from vectorark.svg.drawing import FRAME, PAINT, ROUND, Geometry
from vectorark.svg.geometry.bounds import ink_boxes

MASK_SIZE = 256  # pixels, at most
_PROBE_SIZE = 512
_MASK_PIXELS = 2**23  # in all the masks together
_SAME_WIDTH = 0.25  # pixels of the masks
_GLAZED = 0.01  # of the picture
_LINE = 0.25  # the support at which a band is first taken for the shape's own stroke


def recover(polygons: Polygons, rgba: Array) -> tuple[Polygons, Array]:
    """The same shapes in paint order, and one PAINT record each. A shape that only spoils the picture gets no paint.

    `rgba` is square, premultiplied uint8, and shows the 128 frame. The shapes lie on `page_colour(rgba)`.
    """
    if rgba.dtype != np.uint8 or not rgba.size or rgba.shape != (len(rgba), len(rgba), 4):
        raise ValueError(f"expected a square uint8 RGBA picture, not {rgba.dtype} {rgba.shape}")
    if len(polygons.shape_starts) == 1:
        return polygons, np.zeros(0, PAINT)
    geometry, page, rgba = to_geometry(polygons), page_colour(rgba), _reduced(rgba, _PROBE_SIZE)
    shapes = [geometry.shape(index) for index in range(geometry.shapes)]
    bands = [probe_stroke(shape, rgba) for shape in shapes]
    usual = _usual_width(bands)
    paints, colours, lines = _possible_strokes(shapes, bands, usual)
    rgba = _reduced(rgba, _mask_size(geometry, paints))
    masks = [mask_of(shape, paints[index : index + 1], len(rgba)) for index, shape in enumerate(shapes)]
    cells = cut_cells(masks, rgba, page)
    stack = _best_stack(cells, colours, lines)
    if stroked := np.flatnonzero(stack.inks[:, STROKE, 3]).tolist():
        step = width_step(rgba)
        for index in stroked:
            paint = paints[index : index + 1]
            paint[:] = fit_pen(shapes[index], index, paint, usual, step, cells, stack)
        lengths = np.array([np.count_nonzero(masks[index].stroke) for index in stroked])
        paints["width"][stroked] = shared_widths(paints["width"][stroked], lengths, _SAME_WIDTH * FRAME / len(rgba))
        for index in stroked:
            masks[index] = mask_of(shapes[index], paints[index : index + 1], len(rgba))
        cells = cut_cells(masks, rgba, page)
    restack(cells, stack, colours, lines)
    purify(cells, stack)
    settle_colours(cells, stack, rgba)
    _plug_dots(shapes, masks, stack, rgba)
    order = paint_order(cells, stack)
    return reordered(polygons, order), _painted(paints, stack.inks)[order]


def _reduced(rgba: Array, most: int) -> Array:
    """By a whole factor, or as near as the size allows, which blurs least."""
    size = round(len(rgba) / math.ceil(len(rgba) / most))
    return cv2.resize(rgba, (size, size), interpolation=cv2.INTER_AREA)


def _mask_size(geometry: Geometry, paints: Array) -> int:
    boxes = ink_boxes(geometry, paints).clip(0, FRAME) / FRAME
    frames = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1).sum()
    return int(np.clip(math.sqrt(_MASK_PIXELS / max(frames, 1)), 16, MASK_SIZE))


def _usual_width(bands: Sequence[Band]) -> float:
    """The median of the widths, by their support. Artists keep to a few pens."""
    widths, supports = np.array(sorted((band.width, band.support * (band.width > 0)) for band in bands)).T
    return float(widths[np.searchsorted(np.cumsum(supports), supports.sum() / 2)]) if supports.any() else 1.0


def _possible_strokes(shapes: Sequence[Geometry], bands: Sequence[Band], usual: float) -> tuple[Array, Array, Array]:
    """Each shape's pen, its stroke's colour, clear if it can have none, and whether it is likely to be a bare line.

    A contour is open only for the sake of a stroke, so it may have one even if the probes found none.
    """
    colours, widths, supports = map(np.array, zip(*bands, strict=True))
    opened = np.array([not shape.closed.all() for shape in shapes])
    possible = opened | (widths > 0)
    paints = np.zeros(len(shapes), PAINT)
    paints["stroke"][:, 3], paints["width"] = possible, np.where(widths > 0, widths, usual)
    paints["cap"], paints["join"], paints["miter_limit"] = ROUND, ROUND, 4.0
    return paints, colours * possible[:, None], opened | (supports >= _LINE)


def _best_stack(cells: Cells, bands: Array, lines: Array) -> Stack:
    """The paper's stack, improved; or the one peeled from the top, improved too, if that is clearly better."""
    inks = np.stack([fill_colours(cells, lines), bands * lines[:, None]], axis=1)
    stacks = [Stack(np.arange(len(lines), dtype=float), inks)]
    search_order(cells, stacks[0])
    if len(lines) > 1 and not cells.crowded.any():
        stacks.append(peel_stack(cells, bands, lines))
    # Translucent ink can half mend a wrong order and so keep it. It waits, unless the picture is plainly translucent.
    opaque = bool(cells.weights @ (np.abs(cells.colours[:, 3] - 0.5) < 0.45) < _GLAZED)
    for stack in stacks:
        restack(cells, stack, bands, lines, opaque)
    errors = [cell_errors(cells, stack, np.arange(len(cells.weights))) @ cells.weights for stack in stacks]
    return stacks[-1] if errors[-1] < 0.95 * errors[0] else stacks[0]


def _plug_dots(shapes: Sequence[Geometry], masks: Sequence[Mask], stack: Stack, rgba: Array) -> None:
    """Fill what a stroke swallows, if the picture is solid there: most renderers leave a hole in such a stroke."""
    for shape, (left, top, fill, stroke), inks in zip(shapes, masks, stack.inks, strict=True):
        ring = inks[STROKE, 3] == 1 and not inks[FILL, 3] and shape.closed.all()
        if ring and (inside := fill == 255).any() and stroke[inside].min() > 250:
            shown = rgba[top : top + fill.shape[0], left : left + fill.shape[1]][inside].mean(axis=0) / 255
            inks[FILL] = inks[STROKE] * (np.abs(shown - inks[STROKE]).max() < 0.25)


def _painted(pens: Array, inks: Array) -> Array:
    paints, alphas = pens.copy(), inks[..., 3:]
    straight = np.concatenate([inks[..., :3] / np.maximum(alphas, 1e-9), alphas], axis=2)
    colours = (255 * straight.clip(0, 1)).round() * (alphas >= 2 / 255)
    paints["fill"], paints["stroke"] = colours[:, FILL], colours[:, STROKE]
    paints["width"] = paints["width"].round(2) * (paints["stroke"][:, 3] > 0)
    return paints
