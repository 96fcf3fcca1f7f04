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


@kernel
def fragile_strokes(geometry: Geometry, paints: Array) -> Array:
    """For each shape in the frame: whether its stroke has a hairpin, or a speck that makes or spoils a miter."""
    s, fragile = geometry.segments, np.zeros(len(paints), np.bool_)
    for shape in range(len(paints)):
        half, limit = paints[shape].width / 2, paints[shape].miter_limit if paints[shape].join == MITER else 0.0
        if not paints[shape].stroke[3] or paints[shape].join == ROUND or half < VISIBLE:
            continue
        for contour in range(geometry.shape_starts[shape], geometry.shape_starts[shape + 1]):
            first, last = geometry.contour_starts[contour], geometry.contour_starts[contour + 1]
            for i in range(first, last):
                if hull_length(s, i) >= SPECK:
                    fragile[shape] |= _has_hairpin(s, i)
                elif hull_length(s, i) > SPECK / 200:
                    wraps = geometry.closed[contour]
                    a = i - 1 if i > first else last - 1 if wraps else i
                    b = i + 1 if i + 1 < last else first if wraps else i
                    drawn = max(
                        _miter(kink_between(s, a, i), limit) * (a != i), _miter(kink_between(s, i, b), limit) * (b != i)
                    )
                    without = _miter(kink_between(s, a, b), limit) * (a != i and b != i)
                    fragile[shape] |= half * abs(drawn - without) > VISIBLE
    return fragile
