"""A contour as points to fit, with the knots at which a written segment may end. Points are complex numbers."""

import math
from typing import NamedTuple

import numpy as np

from vectorark.kernels import Array, inner, kernel
from vectorark.svg.geometry.cubic import direction_at, hull_length, is_line, norm, point_at

# In frame units. A line this long was meant as one; so was a shorter one that is level or upright.
TRUE_LINE, TRUE_LEVEL_LINE = 24.0, 4.0
_KNOT_SPACING, _MOST_PARTS = 4.0, 3
_SAMPLE_SPACING, _LEAST_STEPS, _MOST_STEPS = 1.5, 4, 12


class Precision(NamedTuple):
    """All in the page's units."""

    tolerance: float
    step: float  # of the written numbers
    unit: float  # one frame unit


class Trail(NamedTuple):
    """A closed contour goes round twice, so that a lap may begin at any knot."""

    points: Array  # (samples,)
    distances: Array  # (samples,) along the contour
    knots: Array  # (knots,) into points
    arriving: Array  # (knots,) unit tangents
    leaving: Array
    on_line: Array  # (knots,) whether a true line leaves the knot


@inner
def size(z: complex) -> float:
    return norm(z.real, z.imag)


@inner
def dot(a: complex, b: complex) -> float:
    return a.real * b.real + a.imag * b.imag


@inner
def angle(a: complex, b: complex) -> float:
    """Between two directions, without its sign."""
    return abs(math.atan2(a.real * b.imag - a.imag * b.real, dot(a, b)))


@inner
def on_grid(z: complex, step: float) -> complex:
    return complex(math.floor(z.real / step + 0.5) * step, math.floor(z.imag / step + 0.5) * step)


@inner
def _point(s: Array, i: int, t: float) -> complex:
    """Evenly along a line too, where the cubic's own parameter is not."""
    if is_line(s, i):
        return complex(s[i, 0, 0], s[i, 0, 1]) * (1 - t) + complex(s[i, 3, 0], s[i, 3, 1]) * t
    x, y = point_at(s, i, t)
    return complex(x, y)


@inner
def _tangent(s: Array, i: int, t: float) -> complex:
    x, y = direction_at(s, i, 0.5 if is_line(s, i) else t)
    return complex(x, y)


@inner
def _is_true_line(s: Array, i: int, precision: Precision) -> bool:
    level = min(abs(s[i, 3, 0] - s[i, 0, 0]), abs(s[i, 3, 1] - s[i, 0, 1])) < precision.step / 10
    return is_line(s, i) and hull_length(s, i) >= (TRUE_LEVEL_LINE if level else TRUE_LINE) * precision.unit


@inner
def _division(s: Array, i: int, precision: Precision) -> tuple[int, int]:
    """Into how many parts between knots, and each of those into how many steps between samples."""
    length = hull_length(s, i) / precision.unit
    if length < 1e-4:
        return 0, 0
    parts = 1 if _is_true_line(s, i, precision) else min(int(length / _KNOT_SPACING) + 1, _MOST_PARTS)
    least = _LEAST_STEPS if length * precision.unit > precision.tolerance else 1
    return parts, min(max(int(length / parts / _SAMPLE_SPACING), least), _MOST_STEPS)


@kernel
def follow(s: Array, closed: bool, precision: Precision) -> Trail:
    """The trail of one contour's segments. A dot has one knot."""
    laps, samples, count = 2 if closed else 1, 1, 1
    for i in range(len(s)):
        parts, steps = _division(s, i, precision)
        samples, count = samples + laps * parts * steps, count + laps * parts
    points, distances, knots = np.zeros(samples, np.complex128), np.zeros(samples), np.zeros(count, np.int64)
    arriving, leaving = np.zeros(count, np.complex128), np.zeros(count, np.complex128)
    on_line, n, k = np.zeros(count, np.bool_), 0, 0
    points[0] = _point(s, 0, 0.0)
    for turn in range(laps * len(s)):
        i = turn % len(s)
        parts, steps = _division(s, i, precision)
        for part in range(parts):
            leaving[k], on_line[k] = _tangent(s, i, part / parts), _is_true_line(s, i, precision)
            for step in range(1, steps + 1):
                n += 1
                points[n] = _point(s, i, (part + step / steps) / parts)
                distances[n] = distances[n - 1] + size(points[n] - points[n - 1])
            k += 1
            knots[k], arriving[k] = n, _tangent(s, i, (part + 1) / parts)
    arriving[0], leaving[k] = (arriving[k], leaving[0]) if closed else (leaving[0], arriving[k])
    return Trail(points, distances, knots, arriving, leaving, on_line)
