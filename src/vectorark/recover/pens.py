"""Fit a stroke's width, caps and joins to the picture, with everything above and below it in place."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from vectorark.kernels import Array, kernel
from vectorark.recover.cells import Cells
from vectorark.recover.masks import FILL, STROKE, window_on
from vectorark.recover.order import TIE
from vectorark.recover.stack import (
    CLEAR,
    Stack,
    colour_at,
    dot,
    ink_of,
    layer_colour,
    minus,
    on,
    page_of,
    scaled,
    sort_layers,
)
from vectorark.recover.strokes import MAX_WIDTH
from vectorark.svg.drawing import BEVEL, BUTT, FRAME, MITER, SQUARE, Geometry
from vectorark.svg.geometry.cubic import direction_at

MIN_WIDTH = 0.1  # frame units
_LONG_MITER = 10.0  # the limit that editors write; SVG's own is 4
_TELLING = 0.15  # of what the pixels that a change of pen touches would gain, if all of them showed
_SHARP = 0.7  # of an edge's rise lies between two pixels, somewhere in a sharp picture
_CORNER = 0.97  # the cosine of the least turn at which joins differ


class _Trial(NamedTuple):
    paint: Array
    cover: Array
    error: float  # less that without the stroke


def width_step(rgba: Array) -> float:
    """In frame units. A blurred edge suits a mask that ends in mid-pixel best; a whole pixel a side cancels that."""
    near, far = (cv2.morphologyEx(rgba, cv2.MORPH_GRADIENT, np.ones((side, side), np.uint8)).max() for side in (2, 7))
    return (2 if near < _SHARP * far else 0.5) * FRAME / len(rgba)


def shared_widths(widths: Array, lengths: Array, tolerance: float) -> Array:
    """Widths within `tolerance` of that of a longer stroke, longest first, all become their mean by length."""
    widths, left = widths.copy(), np.argsort(-lengths, kind="stable")
    while len(left):
        alike = np.abs(widths[left] - widths[left[0]]) <= tolerance
        widths[left[alike]], left = np.average(widths[left[alike]], weights=lengths[left[alike]] + 1), left[~alike]
    return widths


def fit_pen(shape: Geometry, index: int, paint: Array, usual: float, step: float, cells: Cells, stack: Stack) -> Array:
    """`paint`, an array of one record, with the best pen. `usual` is the width of most strokes in the drawing."""
    size, points = len(cells.labels), shape.segments.reshape(-1, 2)
    margin = MAX_WIDTH / 2 + 2 * max(paint["width"][0], usual)
    window = window_on(shape, np.append(points.min(axis=0) - margin, points.max(axis=0) + margin), size)
    terms = np.full((len(cells.weights), 2), np.nan)

    def trial(pen: Array) -> _Trial:
        cover = window.cover(pen, STROKE)
        return _Trial(pen, cover, _change(cells, stack, index, terms, window.left, window.top, cover) / size**2)

    pen = _Pen(paint, trial)
    if abs(usual - pen.width) > 0.05 * usual:
        pen.attempt(width=usual)
    pen.walk_width(4 * FRAME / size)
    if not shape.closed.all():
        pen.attempt(cap=BUTT)
        pen.attempt(cap=SQUARE)
    if _has_corner(shape.segments, shape.contour_starts, shape.closed):
        if not pen.attempt(join=MITER):
            pen.attempt(join=BEVEL)
        pen.attempt(join=MITER, miter_limit=_LONG_MITER)
    pen.settle_width(step)
    return pen.best.paint


class _Pen:
    """The best pen so far."""

    def __init__(self, paint: Array, trial: Callable[[Array], _Trial]) -> None:
        self.trial, self.best = trial, trial(paint)

    @property
    def width(self) -> float:
        return float(self.best.paint["width"][0])

    def changed(self, **fields: float) -> Array:
        paint = self.best.paint.copy()
        for name, value in fields.items():
            paint[name] = value
        return paint

    def attempt(self, **fields: float) -> bool:
        """Where two strokes meet, each hides the other's cap, and what little shows is no reason to change either."""
        old, new = self.best, self.trial(self.changed(**fields))
        touched = cv2.norm(old.cover, new.cover, cv2.NORM_L2SQR) / (cv2.norm(old.cover, cv2.NORM_L2SQR) + 1)
        if better := old.error - new.error > TIE + _TELLING * touched * abs(old.error):
            self.best = new
        return better

    def walk_width(self, step: float) -> None:
        for move in (step, -step):
            while MIN_WIDTH <= self.width + move <= MAX_WIDTH and self.attempt(width=self.width + move):
                pass

    def settle_width(self, step: float) -> None:
        """Walk downhill, and end at the bottom of the parabola through the last three widths."""
        for _ in range(4):
            step = min(step, self.width / 2)
            thin, thick = (self.trial(self.changed(width=self.width + move)) for move in (-step, step))
            better = thin if thin.error < thick.error else thick
            if better.error >= self.best.error - TIE:
                bend = thin.error + thick.error - 2 * self.best.error
                move = step * (thin.error - thick.error) / (2 * bend) if bend > 4 * TIE else 0.0
                self.best = self.best._replace(paint=self.changed(width=self.width + move))
                return
            if not MIN_WIDTH <= better.paint["width"][0] <= MAX_WIDTH:
                return
            self.best = better


@kernel
def _has_corner(s: Array, starts: Array, closed: Array) -> bool:
    for contour in range(len(closed)):
        first, last = starts[contour], starts[contour + 1]
        for i in range(first, last if closed[contour] else last - 1):
            (ux, uy), (vx, vy) = direction_at(s, i, 1.0), direction_at(s, i + 1 if i + 1 < last else first, 0.0)
            if ux * vx + uy * vy < _CORNER:
                return True
    return False


@kernel
def _change(cells: Cells, stack: Stack, shape: int, terms: Array, left: int, top: int, stroke: Array) -> float:
    """What a stroke with this coverage does to the squared error: Σ c·(c·|d|² − 2·r·d) over pixels.

    At a cell, r is the residual without the stroke and d the change that all of it makes. `terms` keeps |d|² and r·d.
    """
    total = 0.0
    for y in range(stroke.shape[0]):
        for x in range(stroke.shape[1]):
            if stroke[y, x] == 0:
                continue
            cell, cover = cells.labels[top + y, left + x], stroke[y, x] / 255
            if np.isnan(terms[cell, 0]):
                sort_layers(cells, stack.heights, cell)
                below, above = page_of(cells), CLEAR
                for layer in range(cells.starts[cell], cells.starts[cell + 1]):
                    if cells.shapes[layer] == shape:
                        below = on(scaled(ink_of(stack.inks, shape, FILL), cells.covers[layer, FILL]), below)
                    elif stack.heights[cells.shapes[layer]] < stack.heights[shape]:
                        below = on(layer_colour(cells, stack.inks, layer), below)
                    else:
                        above = on(layer_colour(cells, stack.inks, layer), above)
                bare = on(above, below)
                d = minus(on(above, on(ink_of(stack.inks, shape, STROKE), below)), bare)
                terms[cell, 0], terms[cell, 1] = dot(d, d), dot(minus(colour_at(cells.colours, cell), bare), d)
            total += cover * (cover * terms[cell, 0] - 2 * terms[cell, 1])
    return total
