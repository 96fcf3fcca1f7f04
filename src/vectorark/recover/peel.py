"""A paint order read off the picture from the top down: whatever lies on top shows a single colour."""

import numpy as np

from vectorark.kernels import Array
from vectorark.recover.cells import Cells
from vectorark.recover.masks import FILL, STROKE
from vectorark.recover.stack import Stack

_PASSES = 48
_SOLID = 0.9  # of a cell shows
_EVEN = 3 * (4 / 255) ** 2  # the variance of what counts as one colour


def peel_stack(cells: Cells, bands: Array, lines: Array) -> Stack:
    """Take off the fills and strokes whose visible cells vary least, which uncovers those beneath, and repeat.

    On an exact picture of opaque fills this finds a right order at any size, where moving one shape at a time may not.
    Only the shapes marked in `lines` are stroked, with their colours in `bands`. Their fills go last among equals.
    """
    count = len(lines)
    layers, kinds = np.nonzero(cells.covers * np.stack([np.ones(count), lines], axis=1)[cells.shapes])
    parts, owners, covers = 2 * cells.shapes[layers] + kinds, cells.owners()[layers], cells.covers[layers, kinds]
    doubt = np.stack([2 * _EVEN * lines, np.zeros(count)], axis=1).ravel()
    showing, waiting = np.ones(len(cells.weights)), np.bincount(parts, minlength=2 * count) > 0
    inks, depths = np.zeros((2 * count, 4)), np.full(2 * count, _PASSES)
    for depth in range(_PASSES):
        solid = showing[owners] * covers >= _SOLID
        means, variances = _moments(parts[solid], cells.colours[owners[solid]], cells.weights[owners[solid]], 2 * count)
        variances += doubt
        taken = waiting & (variances <= max(_EVEN, 1.5 * variances.min(where=waiting, initial=1)))
        inks[waiting], depths[taken] = means[waiting], depth
        waiting &= ~taken
        if not waiting.any():
            break
        gone = taken[parts]
        np.multiply.at(showing, owners[gone], 1 - covers[gone])
        parts, owners, covers = parts[~gone], owners[~gone], covers[~gone]
    return _stack(inks.reshape(count, 2, 4), depths.reshape(count, 2), bands, lines)


def _stack(inks: Array, depths: Array, bands: Array, lines: Array) -> Stack:
    """A shape lies where its fill was taken off or, if it is a line whose fill never showed, its stroke."""
    inks[:, STROKE] = bands * lines[:, None]
    levels = np.where(lines & (inks[:, FILL, 3] == 0), depths[:, STROKE], depths[:, FILL])
    return Stack(np.argsort(np.argsort(-levels, kind="stable")).astype(float), inks)


def _moments(parts: Array, colours: Array, weights: Array, count: int) -> tuple[Array, Array]:
    """Each part's mean colour and variance; both 0 if it has no cell."""
    totals = np.bincount(parts, weights, count) + 1e-30
    means = np.stack([np.bincount(parts, weights * channel, count) / totals for channel in colours.T], axis=1)
    squares = np.bincount(parts, weights * np.einsum("ij,ij->i", colours, colours), count) / totals
    return means, squares - np.square(means).sum(axis=1)
