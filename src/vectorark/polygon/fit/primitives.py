"""Choose lines and arcs by the shortest path through the samples, as Cornucopia does.

An edge of the graph is a line or an arc from one sample to another. Its cost is the tokens of the vertices that it
needs plus `price` times its squared error, integrated along it. A join costs a vertex if it is sharp, and otherwise
the error that making it smooth will add.
"""

import math

import numpy as np

from vectorark.kernels import Array, inner, kernel
from vectorark.polygon.fit.samples import ALLOWED, ALONG, KINK_ANGLE, MUST_TURN, PASS, ROLE, WEIGHT, X, Y
from vectorark.polygon.fit.tidy import KINK
from vectorark.svg.geometry.cubic import norm

# The columns of a primitive: its first and last sample, its first heading, the angle that it turns through (0 for a
# line), its length, and whether it begins at a sharp vertex. Then, for the search, the cost up to its end and the
# kind of primitive before it.
FIRST, LAST, HEADING, TURN, LENGTH, IS_SHARP, COST, PREVIOUS = range(8)
LINE, ARC = range(2)

SHARP_TOKENS, ROUND_TOKENS = 12.0, 13.5
LINE_TOKENS, ARC_TOKENS = 1.5, 0.5  # neither costs text, but of two equal texts the one with fewer primitives is better
MAX_SPLIT = math.radians(119)
MAX_SPAN = 200  # samples under one primitive; this keeps the search linear
LINE_SHARE = 0.5  # of the allowed error; a line cannot bend when the fit is refined
UNSEEN = 0.1  # of the allowed error; it costs nothing, so that an arc drawn with cubics is still one arc
GIVE_UP = 0.0  # as the allowed error of a sample: join it to its neighbours with sharp vertices


@inner
def vertices_of(turn: float) -> int:
    return math.ceil(abs(turn) / MAX_SPLIT)


@inner
def _squared_error(p: Array, i: int, j: int, tx: float, ty: float, curvature: float, share: float) -> float:
    """Of the circle that leaves sample i along t, or infinity if a sample is too far from it.

    A point u along t and v across it is about  v − κ(u² + v²) / 2  from the circle, also where κ is 0.
    """
    total = 0.0
    for k in range(i + 1, j):
        x, y = p[k, X] - p[i, X], p[k, Y] - p[i, Y]
        off = y * tx - x * ty - curvature * (x * x + y * y) / 2
        if abs(off) > share * p[k, ALLOWED]:
            return np.inf
        total += max(abs(off) - UNSEEN * p[k, ALLOWED], 0.0) ** 2 * p[k, WEIGHT]
    return total


@inner
def _smoothing_cost(before: Array, heading: float, turn: float, length: float, allowed: float, price: float) -> float:
    """What it costs to take the kink δ out of a join.

    Curves whose curvatures differ by Δκ are δ² / 2Δκ from touching. Otherwise the shorter arc has to swing round.
    """
    kink = abs((heading - before[HEADING] - before[TURN] + math.pi) % (2 * math.pi) - math.pi)
    if turn == 0 and before[TURN] == 0:
        return ROUND_TOKENS + 2 * LINE_TOKENS if kink < 0.8 * MAX_SPLIT else np.inf
    swung = min(length if turn else np.inf, before[LENGTH] if before[TURN] else np.inf)
    step = abs(turn / length - before[TURN] / before[LENGTH])
    error = 0.15 * kink * swung
    if kink < step * min(length, before[LENGTH]) / 2:
        error = min(error, kink * kink / (2 * step))
    return price * error * error * swung * 0.5 if error < allowed and kink < 0.6 else np.inf


@inner
def _join_cost(
    p: Array, i: int, before: Array, heading: float, turn: float, length: float, price: float
) -> tuple[float, bool]:
    """The cheaper way to begin a primitive at sample i, and whether it is sharp."""
    if p[i, ROLE] == MUST_TURN or p[i, ALLOWED] == GIVE_UP:
        return SHARP_TOKENS, True
    smooth, straight = (
        _smoothing_cost(before, heading, turn, length, p[i, ALLOWED], price),
        turn == 0 and before[TURN] == 0,
    )
    may_be_sharp = p[i, KINK_ANGLE] > (KINK / 20 if straight else KINK) or (straight and smooth == np.inf)
    return (SHARP_TOKENS, True) if may_be_sharp and smooth > SHARP_TOKENS else (smooth, False)


@inner
def _offer(
    p: Array, best: Array, i: int, j: int, heading: float, turn: float, length: float, cost: float, price: float
) -> None:
    """Keep the primitive from i to j if it is the cheapest of its kind to reach j."""
    kind = ARC if turn else LINE
    for previous in range(2):
        total = best[i, previous, COST] + cost
        if total < best[j, kind, COST]:
            join, sharp = _join_cost(p, i, best[i, previous], heading, turn, length, price) if i else (0.0, True)
            if total + join < best[j, kind, COST] - 1e-3:
                row = best[j, kind]
                row[FIRST], row[LAST], row[HEADING], row[TURN], row[LENGTH] = i, j, heading, turn, length
                row[IS_SHARP], row[COST], row[PREVIOUS] = sharp, total + join, previous


@inner
def _try_span(p: Array, best: Array, i: int, j: int, price: float) -> bool:
    """Offer the line from i to j and the arc through the middle sample, and say whether either fits."""
    x, y, along = p[j, X] - p[i, X], p[j, Y] - p[i, Y], p[j, ALONG] - p[i, ALONG]
    chord, cheapest = norm(x, y) + 1e-12, min(best[i, LINE, COST], best[i, ARC, COST])
    slack, x, y = 0.02 * along + 2 * p[j, ALLOWED] + 1e-9, x / chord, y / chord
    error = _squared_error(p, i, j, x, y, 0.0, LINE_SHARE) if along < chord + slack else np.inf
    fits = error < np.inf
    if fits:
        _offer(p, best, i, j, math.atan2(y, x), 0.0, chord, LINE_TOKENS + price * error, price)
    if j == i + 1 or error == 0:
        return fits

    m = i + 1
    while m < j - 1 and p[m, ALONG] + p[m + 1, ALONG] < p[i, ALONG] + p[j, ALONG]:
        m += 1
    ax, ay, bx, by = p[m, X] - p[i, X], p[m, Y] - p[i, Y], p[j, X] - p[m, X], p[j, Y] - p[m, Y]
    scale = math.sqrt((ax * ax + ay * ay) * (bx * bx + by * by)) + 1e-30
    cos, sin = (ax * bx + ay * by) / scale, (ax * by - ay * bx) / scale  # of half the turn: the inscribed angle
    if abs(sin) < 1e-4 or cos < -0.999:
        return fits
    tx, ty = x * cos + y * sin, y * cos - x * sin
    error = _squared_error(p, i, j, tx, ty, 2 * sin / chord, 1.0)
    if error == np.inf:
        return fits
    if cheapest + ARC_TOKENS + ROUND_TOKENS + price * error < best[j, ARC, COST]:
        turn = 2 * math.atan2(sin, cos)
        length = chord * turn / (2 * sin)
        if abs(length - along) < slack:
            cost = ARC_TOKENS + ROUND_TOKENS * vertices_of(turn) + price * error
            _offer(p, best, i, j, math.atan2(ty, tx), turn, length, cost, price)
    return True


@kernel
def choose_primitives(p: Array, closed: bool, price: float) -> Array:
    best = np.zeros((len(p), 2, 8))
    for j in range(1, len(p)):
        best[j, LINE, COST] = best[j, ARC, COST] = np.inf
        if p[j, ROLE] == PASS:
            continue
        misses, nearest = 0, -1
        for i in range(j - 1, max(j - MAX_SPAN, -1), -1):
            if p[i, ROLE] != PASS:
                nearest = max(nearest, i)
                misses = 0 if _try_span(p, best, i, j, price) else misses + 1
                if misses == 3 or p[i, ROLE] == MUST_TURN or p[i, ALLOWED] == GIVE_UP:
                    break
        if min(best[j, LINE, COST], best[j, ARC, COST]) == np.inf:
            # Nothing fits or joins here. Bridge the gap; the fit will fail there, and come back with more samples.
            row, previous = best[j, LINE], int(best[nearest, ARC, COST] < best[nearest, LINE, COST])
            x, y = p[j, X] - p[nearest, X], p[j, Y] - p[nearest, Y]
            row[FIRST], row[LAST], row[HEADING], row[LENGTH] = nearest, j, math.atan2(y, x), norm(x, y) + 1e-12
            row[IS_SHARP], row[COST], row[PREVIOUS] = True, best[nearest, previous, COST] + 10 * SHARP_TOKENS, previous

    chosen, n, j = np.empty((len(p), 8)), len(p), len(p) - 1
    kind = int(best[j, ARC, COST] < best[j, LINE, COST])
    while j:
        n -= 1
        for column in range(8):
            chosen[n, column] = best[j, kind, column]
        j, kind = int(chosen[n, FIRST]), int(chosen[n, PREVIOUS])
    if closed:
        first = chosen[n]
        first[IS_SHARP] = _join_cost(p, j, chosen[-1], first[HEADING], first[TURN], first[LENGTH], price)[1]
    return chosen[n:]
