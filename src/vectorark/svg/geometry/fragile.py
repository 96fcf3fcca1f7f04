"""Strokes whose outline hangs on detail of the centre line that is too fine for any text to keep."""

import math

import numpy as np

from vectorark.kernels import Array, inner, kernel
from vectorark.svg.drawing import MITER, ROUND, Geometry
from vectorark.svg.geometry.cubic import (
    direction_at,
    hull_length,
    hull_turn,
    kink_between,
    norm,
    point_at,
    turn_between,
)

SPECK = 0.05  # frame units
HAIRPIN_LENGTH, HAIRPIN_TURN = 0.35, math.radians(100)
VISIBLE = 0.3
WIDE = 4.0  # of half a pen
STEPS = 32


@inner
def _miter(kink: float, limit: float) -> float:
    """How far a miter reaches beyond a round join, in half widths."""
    cos = math.cos(kink / 2)
    return 1 / cos - 1 if cos * limit >= 1 else 0.0


@inner
def _has_hairpin(s: Array, i: int) -> bool:
    """Within a segment a pen turns round, whatever its join. A fit would put a vertex there, which takes the join."""
    if hull_turn(s, i) < HAIRPIN_TURN:
        return False
    for first in range(STEPS):
        (x, y), (ux, uy), length = point_at(s, i, first / STEPS), direction_at(s, i, first / STEPS), 0.0
        for step in range(first + 1, STEPS + 1):
            (next_x, next_y), (vx, vy) = point_at(s, i, step / STEPS), direction_at(s, i, step / STEPS)
            x, y, length = next_x, next_y, length + norm(next_x - x, next_y - y)
            if length > HAIRPIN_LENGTH:
                break
            if abs(turn_between(ux, uy, vx, vy)) > HAIRPIN_TURN:
                return True
    return False


@inner
def _has_fragile_join(s: Array, closed: bool, half: float, limit: float) -> bool:
    """A hairpin, or a speck that makes or spoils a miter."""
    for i in range(len(s)):
        if hull_length(s, i) >= SPECK:
            if _has_hairpin(s, i):
                return True
        elif hull_length(s, i) > SPECK / 200:
            a, b = (i - 1) % len(s), (i + 1) % len(s)
            follows, leads = closed or i > 0, closed or b > 0
            drawn = max(_miter(kink_between(s, a, i), limit) * follows, _miter(kink_between(s, i, b), limit) * leads)
            if half * abs(drawn - _miter(kink_between(s, a, b), limit) * (follows and leads)) > VISIBLE:
                return True
    return False


@inner
def _has_fragile_cap(s: Array, half: float) -> bool:
    """The flat end of a wide pen, on a bend tighter than the pen, swings far with the least change of direction."""
    last = len(s) - 1
    return (
        half > WIDE and half * max(hull_turn(s, 0) / hull_length(s, 0), hull_turn(s, last) / hull_length(s, last)) > 1
    )


@kernel
def fragile_strokes(geometry: Geometry, paints: Array) -> Array:
    """For each shape in the frame, whether its stroke has a fragile join or cap."""
    fragile = np.zeros(len(paints), np.bool_)
    for shape in range(len(paints)):
        paint = paints[shape]
        half, limit = paint.width / 2, paint.miter_limit if paint.join == MITER else 0.0
        if not paint.stroke[3] or half < VISIBLE:
            continue
        for c in range(geometry.shape_starts[shape], geometry.shape_starts[shape + 1]):
            s, closed = (
                geometry.segments[geometry.contour_starts[c] : geometry.contour_starts[c + 1]],
                geometry.closed[c],
            )
            fragile[shape] |= paint.join != ROUND and _has_fragile_join(s, closed, half, limit)
            fragile[shape] |= paint.cap != ROUND and not closed and _has_fragile_cap(s, half)
    return fragile
