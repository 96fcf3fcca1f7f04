"""The best colour for one fill or stroke, at every height that its shape could have, by least squares.

With all else fixed, ink of premultiplied colour p and opacity a leaves a cell the residual r − k·(p − a·b). Here r is
the residual without it, k how much of it shows, and b what lies beneath, less 1 in alpha; p has no alpha. So the error
is a quadratic in p and a, whose coefficients are sums over cells.
"""

import numpy as np

from vectorark.kernels import Array, inner, kernel
from vectorark.recover.cells import MAX_DEPTH, Cells
from vectorark.recover.masks import FILL, STROKE
from vectorark.recover.stack import (
    CLEAR,
    Colour,
    Stack,
    colour_at,
    dot,
    layer_colour,
    minus,
    on,
    page_of,
    scaled,
    sort_layers,
)

# The sums, each named for its terms; KKB and KR take three places. CHANGE is what the fixed part does to the error.
KK, KKBB, KRB, RR, CHANGE, KKB, KR, _SUMS = 0, 1, 2, 3, 4, 5, 8, 11
_FAINT = 3 * (6 / 255) ** 2  # the price of translucency, in |difference|² at each pixel


@inner
def _add(sums: Array, first: int, last: int, term: int, value: float) -> None:
    """To the gaps from first to before last, as differences."""
    sums[first, term] += value
    sums[last, term] -= value


@inner
def _add_cell(sums: Array, first: int, last: int, weight: float, k: float, r: Colour, beneath: Colour) -> None:
    b = beneath[0], beneath[1], beneath[2], beneath[3] - 1
    _add(sums, first, last, KK, weight * k * k)
    _add(sums, first, last, KKBB, weight * k * k * dot(b, b))
    _add(sums, first, last, KRB, weight * k * dot(r, b))
    _add(sums, first, last, RR, weight * dot(r, r))
    for channel in range(3):
        _add(sums, first, last, KKB + channel, weight * k * k * b[channel])
        _add(sums, first, last, KR + channel, weight * k * r[channel])


@kernel
def gather(cells: Cells, stack: Stack, shape: int, part: int, fixed: Colour, gaps: Array, count: int) -> Array:
    """The sums for `part` of a shape in each of `count` gaps between its neighbours. Its other part has ink `fixed`.

    `gaps` gives, for each neighbour, the gap just above it.
    """
    sums, above = np.zeros((count + 1, _SUMS)), np.empty((MAX_DEPTH + 1, 4))
    for cell in cells.touched[cells.shape_starts[shape] : cells.shape_starts[shape + 1]]:
        sort_layers(cells, stack.heights, cell)
        start, end, own, merged = cells.starts[cell], cells.starts[cell + 1], 0, CLEAR
        for layer in range(end, start - 1, -1):
            if layer < end and cells.shapes[layer] == shape:
                own = layer
            elif layer < end:
                merged = on(merged, layer_colour(cells, stack.inks, layer))
            for channel in range(4):
                above[layer - start, channel] = merged[channel]
        cover, other = cells.covers[own, part], scaled(fixed, cells.covers[own, 1 - part])
        if cover == 0 and other[3] == 0:
            continue
        target, weight, below, first = colour_at(cells.colours, cell), cells.weights[cell], page_of(cells), 0
        without = minus(target, on(merged, below))
        for layer in range(start, end + 1):
            ink = layer_colour(cells, stack.inks, layer) if layer < end else CLEAR
            if layer < end and (layer == own or ink[3] == 0):
                continue
            last, top = gaps[cells.shapes[layer]] if layer < end else count, colour_at(above, layer - start)
            if top[3] < 1:
                r = minus(target, on(top, on(other, below)))
                k = (1 - top[3]) * cover * (1 - other[3] if part == FILL else 1.0)
                _add(sums, first, last, CHANGE, weight * (dot(r, r) - dot(without, without)))
                if k > 0:
                    _add_cell(sums, first, last, weight, k, r, on(other, below) if part == STROKE else below)
            below, first = on(ink, below), last
    for gap in range(1, count):
        for term in range(_SUMS):
            sums[gap, term] += sums[gap - 1, term]
    return sums[:count]


@inner
def _with_opacity(s: Array, a: float) -> tuple[Colour, float]:
    """The best ink of opacity a, and its change to the error."""
    red = min(max((s[KR] + a * s[KKB]) / s[KK], 0.0), a)
    green = min(max((s[KR + 1] + a * s[KKB + 1]) / s[KK], 0.0), a)
    blue = min(max((s[KR + 2] + a * s[KKB + 2]) / s[KK], 0.0), a)
    ink, change = (red, green, blue, a), a * (2 * s[KRB] + a * s[KKBB])
    for channel in range(3):
        change += ink[channel] * (ink[channel] * s[KK] - 2 * (s[KR + channel] + a * s[KKB + channel]))
    return ink, change


@inner
def best_ink(s: Array, unseen: Colour, opaque: bool) -> tuple[Colour, float]:
    """The ink for one gap's sums, or `unseen` if none would show, and the shape's change to the error.

    Blur and misplaced edges also look a little translucent, so ink is opaque unless that is most of what is wrong.
    """
    if s[KK] < 1e-10:
        return unseen, s[CHANGE]
    ink, change = _with_opacity(s, 1.0)
    slope, spread = -s[KRB], s[KKBB]
    for channel in range(3):
        slope += s[KR + channel] * s[KKB + channel] / s[KK]
        spread -= s[KKB + channel] ** 2 / s[KK]
    if not opaque and spread > 1e-6 * s[KK]:
        thin, thin_change = _with_opacity(s, min(max(slope / spread, 0.0), 1.0))
        if change - thin_change > 2 * (s[RR] + thin_change) + _FAINT * s[KK]:
            ink, change = thin, thin_change + _FAINT * s[KK]
    return ink, change + s[CHANGE]
