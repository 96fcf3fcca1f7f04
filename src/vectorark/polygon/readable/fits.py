"""One line, circular arc or cubic from a to b, through the points between them.

Each fit gives its greatest distance from the points, and the integral of the squared distance along them.
"""

import math

from vectorark.kernels import Array, inner
from vectorark.polygon.readable.trail import dot, on_grid, size

_ROUNDS = 10
_SLIDING = 0.0005  # the least weight of an error along the curve, which is mended by moving the parameter instead
_HELD = 0.01  # the weight of a handle's distance from its tangent


@inner
def _share(distances: Array, n: int) -> float:
    """The length of contour that an inner point stands for."""
    return (distances[n + 1] - distances[n - 1]) / 2


@inner
def fit_line(points: Array, distances: Array, a: complex, b: complex) -> tuple[float, float]:
    worst = total = 0.0
    for n in range(1, len(points) - 1):
        along = min(max(dot(points[n] - a, b - a) / dot(b - a, b - a), 0.0), 1.0)
        error = size(points[n] - a - along * (b - a))
        worst, total = max(worst, error), total + error * error * _share(distances, n)
    return worst, total


@inner
def fit_arc(points: Array, distances: Array, a: complex, b: complex) -> tuple[float, float, float]:
    """Also gives φ, the angle from the chord to the first tangent, which is half the sweep.

    With the chord from −h to h on the x axis, F = (x² + y² − h²)·sin φ + 2·h·y·cos φ is 0 on the circle. A point is
    F / (h + √(h² + F·sin φ)) from it, and the φ that makes ΣF² least has a closed form.
    """
    h, middle = size(b - a) / 2, (a + b) / 2
    to_chord = (b - a).conjugate() / (2 * h)
    pp = pq = qq = side = 0.0
    for n in range(1, len(points) - 1):
        z, share = (points[n] - middle) * to_chord, _share(distances, n)
        p, q = dot(z, z) - h * h, 2 * h * z.imag
        pp, pq, qq, side = pp + share * p * p, pq + share * p * q, qq + share * q * q, side + share * q
    phi = math.atan2(-2 * pq, pp - qq) / 2
    if phi * side < 0:
        phi += math.copysign(math.pi, side)
    sin, cos = math.sin(phi), math.cos(phi)
    worst = total = 0.0
    for n in range(1, len(points) - 1):
        z = (points[n] - middle) * to_chord
        f = (dot(z, z) - h * h) * sin + 2 * h * z.imag * cos
        error = abs(f) / (h + math.sqrt(max(h * h + f * sin, 0.0)))
        if (abs(z.real) - h) * cos > z.imag * sin:  # past an end
            error = size(complex(abs(z.real) - h, z.imag))
        worst, total = max(worst, error), total + error * error * _share(distances, n)
    return worst, total, phi


@inner
def _bezier(a: complex, p: complex, q: complex, b: complex, t: float) -> tuple[complex, complex]:
    """The point and the derivative."""
    u = 1 - t
    near, far = u * u * a + 2 * u * t * p + t * t * q, u * u * p + 2 * u * t * q + t * t * b
    return u * near + t * far, 3 * (far - near)


@inner
def _solve(system: Array) -> None:
    """Gauss-Jordan on a positive definite matrix with its right side as the last column, where the answer is left."""
    for pivot in range(4):
        for column in range(4, pivot - 1, -1):
            system[pivot, column] /= system[pivot, pivot]
        for row in range(4):
            if row != pivot:
                for column in range(4, pivot - 1, -1):
                    system[row, column] -= system[row, pivot] * system[pivot, column]


@inner
def _add_equation(system: Array, first: complex, second: complex, target: float, weight: float) -> None:
    row = (first.real, first.imag, second.real, second.imag, target)
    for i in range(4):
        for j in range(5):
            system[i, j] += weight * row[i] * row[j]


@inner
def _project(
    points: Array, distances: Array, t: Array, a: complex, p: complex, q: complex, b: complex
) -> tuple[float, float]:
    """Move each parameter towards its point's foot on the curve, in order, and measure what is left."""
    worst = total = 0.0
    for n in range(1, len(points) - 1):
        for _ in range(2):
            at, speed = _bezier(a, p, q, b, t[n])
            t[n] = min(max(t[n] + dot(points[n] - at, speed) / (dot(speed, speed) + 1e-18), t[n - 1]), 1.0)
        error = size(points[n] - _bezier(a, p, q, b, t[n])[0])
        worst, total = max(worst, error), total + error * error * _share(distances, n)
    return worst, total


@inner
def fit_cubic(
    points: Array,
    distances: Array,
    ends: tuple[complex, complex],
    tangents: tuple[complex, complex],
    held: tuple[bool, bool],
    limits: tuple[float, float],
    scratch: tuple[Array, Array],
) -> tuple[float, float, complex, complex]:
    """Also gives the two handles, on the grid. At an end that is held, the handle keeps near the tangent.

    The unknowns are each handle's reach along its tangent and across it. Least squares on the distances across the
    curve alternates with projecting the points again, and stops once the tolerance is out of reach.
    """
    (a, b), (out, back), (tolerance, step), (t, system) = ends, (tangents[0], -tangents[1]), limits, scratch
    length = distances[len(points) - 1] - distances[0]
    for n in range(len(points)):
        t[n] = (distances[n] - distances[0]) / length
    p, q, total = a + out * length / 3, b + back * length / 3, math.inf
    for attempt in range(_ROUNDS):
        for i in range(4):
            for j in range(5):
                system[i, j] = 1e-9 * length if i == j else 0.0
        system[1, 1] += _HELD * length * held[0]
        system[3, 3] += _HELD * length * held[1]
        for n in range(1, len(points) - 1):
            u, speed, share = 1 - t[n], _bezier(a, p, q, b, t[n])[1], _share(distances, n)
            rest, along = points[n] - _bezier(a, a, b, b, t[n])[0], speed / (size(speed) + 1e-18)
            first, second = along * out.conjugate() * 3 * u * u * t[n], along * back.conjugate() * 3 * u * t[n] * t[n]
            _add_equation(system, first * 1j, second * 1j, dot(rest, along * 1j), share)
            _add_equation(system, first, second, dot(rest, along), share * max(0.03 * 0.2**attempt, _SLIDING))
        _solve(system)
        near, far = complex(system[0, 4], system[1, 4]), complex(system[2, 4], system[3, 4])
        if not (near.real > 0 and far.real > 0 and size(near) + size(far) < 2 * length):
            return math.inf, math.inf, p, q
        p, q, before = a + near * out, b + far * back, total
        worst, total = _project(points, distances, t, a, p, q, b)
        if total > 0.9 * before or worst < tolerance / 5 or worst > 2 * tolerance + length / 16 / 2**attempt:
            break
    if dot(q - p, b - a) < 0:  # crossed handles mimic a corner, and are hard to edit
        return math.inf, math.inf, p, q
    p, q = on_grid(p, step), on_grid(q, step)
    worst, total = _project(points, distances, t, a, p, q, b)
    return worst, total, p, q
