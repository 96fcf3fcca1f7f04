"""First colours for the fills, by exclusive masks peeled iteratively (VectorArk, section 7.1)."""

import numpy as np

from vectorark.kernels import Array
from vectorark.recover.cells import MAX_DEPTH, Cells
from vectorark.recover.masks import FILL, STROKE


def fill_colours(cells: Cells, lines: Array) -> Array:
    """Each shape's median colour over the cells that it shares with no uncoloured shape; clear if it has no cell.

    Coloured shapes leave the contest, which frees the cells of those inside them. When a pass frees nothing, as with
    two equal masks, the shapes with the fewest rivals go next. The shapes marked in `lines` are taken for bare
    strokes: they get no fill, and what their strokes cover votes only for a shape that has nothing else.
    """
    owners, fills, count = cells.owners(), cells.covers[:, FILL] * ~lines[cells.shapes], len(lines)
    inked = np.bincount(owners, cells.covers[:, STROKE] * lines[cells.shapes], len(cells.weights))
    layers = np.flatnonzero(fills)
    owners, shapes, purity = owners[layers], cells.shapes[layers], fills[layers] - inked[owners[layers]]
    purest = np.full(count, -np.inf)
    np.maximum.at(purest, shapes, purity)
    waiting, pure = np.ones(len(layers), bool), purity == purest[shapes]
    voters = np.zeros(len(layers), bool)
    for _ in range(MAX_DEPTH):
        if not waiting.any():
            break
        rivals = np.bincount(owners, waiting)[owners]
        exclusive = waiting & pure & (rivals == rivals[waiting & pure].min())
        voters |= exclusive
        waiting &= np.bincount(shapes, exclusive)[shapes] == 0
    voters |= waiting & pure
    return _medians(shapes[voters], cells.colours[owners[voters]], cells.weights[owners[voters]], count)


def _medians(shapes: Array, colours: Array, weights: Array, count: int) -> Array:
    """Each shape's weighted median, channel by channel."""
    totals, medians = np.bincount(shapes, weights, count), np.zeros((count, 4))
    voted = totals > 0
    halfway = (np.cumsum(totals) - totals / 2)[voted]
    for channel in range(4):
        order = np.argsort(2 * shapes + colours[:, channel])
        medians[voted, channel] = colours[order[np.searchsorted(np.cumsum(weights[order]), halfway)], channel]
    return medians
