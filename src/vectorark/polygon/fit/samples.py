"""Points along a contour, closer together where it bends."""

import math

import numpy as np

from vectorark.kernels import Array, inner, kernel
from vectorark.polygon.fit.tidy import CORNER
from vectorark.svg.geometry.cubic import direction_at, hull_length, is_line, kink_between, norm, point_at, turn_between

# The columns of a sample: its place, its distance along the contour, the length that it stands for, the angle of any
# kink there, what the fit may do there, and the error allowed there.
X, Y, ALONG, WEIGHT, KINK_ANGLE, ROLE, ALLOWED = range(7)
PASS, MAY_JOIN, MUST_TURN = range(3)

LENGTH_STEP = 3.0
TURN_STEP = math.radians(12)
FINE_BELOW = 0.1  # a tolerance below this needs shorter steps
CUSP = math.radians(60)
TABLE = 12


@inner
def _put(p: Array, n: int, x: float, y: float, kink: float, role: int) -> int:
    if n < len(p):
        p[n, X], p[n, Y], p[n, KINK_ANGLE], p[n, ROLE] = x, y, kink, role
    return n + 1


@inner
def _line_samples(p: Array, n: int, s: Array, i: int) -> int:
    """Denser towards the ends, which an arc may reach into."""
    steps = min(2 + int(hull_length(s, i) / 1.5), 10)
    for k in range(1, steps):
        x, y = point_at(s, i, k / steps)
        n = _put(p, n, x, y, 0.0, PASS)
    return n


@inner
def _curve_samples(p: Array, n: int, s: Array, i: int, effort: Array, density: float) -> int:
    """Evenly spaced in  length / LENGTH_STEP + turning / TURN_STEP."""
    (x, y), (ux, uy), effort[0] = point_at(s, i, 0.0), direction_at(s, i, 0.0), 0.0
    for k in range(1, TABLE + 1):
        (next_x, next_y), (vx, vy) = point_at(s, i, k / TABLE), direction_at(s, i, k / TABLE)
        effort[k] = effort[k - 1] + norm(next_x - x, next_y - y) / LENGTH_STEP + norm(vx - ux, vy - uy) / TURN_STEP
        x, y, ux, uy = next_x, next_y, vx, vy
    steps, k = 2 * int(density * effort[TABLE] / 2 + 1.13), 0
    for step in range(1, steps):
        target = effort[TABLE] * step / steps
        while effort[k + 1] < target:
            k += 1
        x, y = point_at(s, i, (k + (target - effort[k]) / (effort[k + 1] - effort[k])) / TABLE)
        n = _put(p, n, x, y, 0.0, PASS if step & 1 else MAY_JOIN)
    return n


@inner
def measure_samples(p: Array, closed: bool, tolerance: float) -> None:
    """Fill in lengths, and find the cusps that lie within segments."""
    last = len(p) - 1
    p[0, ALONG] = 0.0
    for i in range(1, last + 1):
        p[i, ALONG] = p[i - 1, ALONG] + norm(p[i, X] - p[i - 1, X], p[i, Y] - p[i - 1, Y])
    for i in range(last + 1):
        p[i, WEIGHT], p[i, ALLOWED] = (p[min(i + 1, last), ALONG] - p[max(i - 1, 0), ALONG]) / 2, tolerance
        if 0 < i < last and p[i, KINK_ANGLE] == 0:
            ax, ay, bx, by = p[i, X] - p[i - 1, X], p[i, Y] - p[i - 1, Y], p[i + 1, X] - p[i, X], p[i + 1, Y] - p[i, Y]
            if ax * bx + ay * by < math.cos(CUSP) * norm(ax, ay) * norm(bx, by):
                p[i, KINK_ANGLE], p[i, ROLE] = abs(turn_between(ax, ay, bx, by)), MAY_JOIN
    if closed:
        p[0, WEIGHT] += p[last, WEIGHT]


@kernel
def sample(s: Array, closed: bool, tolerance: float) -> Array:
    """A closed contour's last sample repeats its first."""
    p, effort = np.empty((16 * len(s), 7)), np.empty(TABLE + 1)
    density = max(math.sqrt(FINE_BELOW / tolerance), 1.0)  # a chord's error goes with the square of its length
    while True:
        n = 0
        for i in range(len(s)):
            a = i - 1 if i else len(s) - 1
            kink = kink_between(s, a, i) if i or closed else math.pi
            is_corner = kink > CORNER and min(hull_length(s, a), hull_length(s, i)) > 3 * tolerance
            n = _put(p, n, s[i, 0, 0], s[i, 0, 1], kink, MUST_TURN if is_corner or not (i or closed) else MAY_JOIN)
            n = _line_samples(p, n, s, i) if is_line(s, i) else _curve_samples(p, n, s, i, effort, density)
        n = _put(p, n, s[-1, 3, 0], s[-1, 3, 1], p[0, KINK_ANGLE], int(p[0, ROLE]))
        if n <= len(p):
            measure_samples(p[:n], closed, tolerance)
            return p[:n]
        p = np.empty((n, 7))
