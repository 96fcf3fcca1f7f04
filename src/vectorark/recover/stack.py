"""Shapes stacked on cells, and the colour that they give a cell."""

from typing import NamedTuple

import numpy as np

from vectorark.kernels import Array, inner, kernel
from vectorark.recover.cells import Cells
from vectorark.recover.masks import FILL, STROKE

Colour = tuple[float, float, float, float]  # premultiplied RGBA, from 0 to 1
CLEAR = (0.0, 0.0, 0.0, 0.0)


class Stack(NamedTuple):
    heights: Array  # (shapes,) float64, all different; the lowest shape is painted first
    inks: Array  # (shapes, 2, 4) the colours of the fill and the stroke; clear where there is none


@inner
def colour_at(colours: Array, i: int) -> Colour:
    return colours[i, 0], colours[i, 1], colours[i, 2], colours[i, 3]


@inner
def ink_of(inks: Array, shape: int, part: int) -> Colour:
    return inks[shape, part, 0], inks[shape, part, 1], inks[shape, part, 2], inks[shape, part, 3]


@inner
def scaled(a: Colour, k: float) -> Colour:
    return a[0] * k, a[1] * k, a[2] * k, a[3] * k


@inner
def minus(a: Colour, b: Colour) -> Colour:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2], a[3] - b[3]


@inner
def dot(a: Colour, b: Colour) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2] + a[3] * b[3]


@inner
def on(top: Colour, bottom: Colour) -> Colour:
    """Source-over."""
    return minus(top, scaled(bottom, top[3] - 1))


@inner
def layer_colour(cells: Cells, inks: Array, layer: int) -> Colour:
    shape = cells.shapes[layer]
    stroke = scaled(ink_of(inks, shape, STROKE), cells.covers[layer, STROKE])
    return on(stroke, scaled(ink_of(inks, shape, FILL), cells.covers[layer, FILL]))


@inner
def page_of(cells: Cells) -> Colour:
    return cells.page[0], cells.page[1], cells.page[2], cells.page[3]


@inner
def sort_layers(cells: Cells, heights: Array, cell: int) -> None:
    """Bottom first. Insertion sort, since they are mostly in order from the last visit."""
    shapes, covers, first = cells.shapes, cells.covers, cells.starts[cell]
    for i in range(first + 1, cells.starts[cell + 1]):
        while i > first and heights[shapes[i - 1]] > heights[shapes[i]]:
            shapes[i - 1], shapes[i] = shapes[i], shapes[i - 1]
            for part in range(2):
                covers[i - 1, part], covers[i, part] = covers[i, part], covers[i - 1, part]
            i -= 1


@kernel
def cell_errors(cells: Cells, stack: Stack, chosen: Array) -> Array:
    """|picture − painted shapes|² at the chosen cells."""
    errors = np.empty(len(chosen))
    for i in range(len(chosen)):
        cell, painted = chosen[i], page_of(cells)
        sort_layers(cells, stack.heights, cell)
        for layer in range(cells.starts[cell], cells.starts[cell + 1]):
            painted = on(layer_colour(cells, stack.inks, layer), painted)
        residual = minus(colour_at(cells.colours, cell), painted)
        errors[i] = dot(residual, residual)
    return errors
