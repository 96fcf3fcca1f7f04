"""One cubic Bézier: row `i` of a (segments, 4, 2) array."""

import math

from vectorark.kernels import Array, inner, kernel

Point = tuple[float, float]


@inner
def norm(x: float, y: float) -> float:
    """`math.hypot` without its guard against overflow, which costs ten times the root."""
    return math.sqrt(x * x + y * y)


@inner
def turn_between(ax: float, ay: float, bx: float, by: float) -> float:
    """The angle from direction a to direction b; positive is clockwise on screen."""
    return math.atan2(ax * by - ay * bx, ax * bx + ay * by)


@inner
def is_line(s: Array, i: int) -> bool:
    return (
        s[i, 0, 0] == s[i, 1, 0] and s[i, 0, 1] == s[i, 1, 1] and s[i, 2, 0] == s[i, 3, 0] and s[i, 2, 1] == s[i, 3, 1]
    )


@inner
def put_cubic(
    s: Array, i: int, x0: float, y0: float, x1: float, y1: float, x2: float, y2: float, x3: float, y3: float
) -> int:
    """Write segment `i` if there is room, and return the next index. Callers that run out come back with more."""
    if i < len(s):
        s[i, 0, 0], s[i, 0, 1], s[i, 1, 0], s[i, 1, 1] = x0, y0, x1, y1
        s[i, 2, 0], s[i, 2, 1], s[i, 3, 0], s[i, 3, 1] = x2, y2, x3, y3
    return i + 1


@inner
def put_line(s: Array, i: int, x0: float, y0: float, x1: float, y1: float) -> int:
    return put_cubic(s, i, x0, y0, x0, y0, x1, y1, x1, y1)


@inner
def coordinate_at(s: Array, i: int, axis: int, t: float) -> float:
    u = 1 - t
    return u * u * (u * s[i, 0, axis] + 3 * t * s[i, 1, axis]) + t * t * (3 * u * s[i, 2, axis] + t * s[i, 3, axis])


@inner
def point_at(s: Array, i: int, t: float) -> tuple[float, float]:
    return coordinate_at(s, i, 0, t), coordinate_at(s, i, 1, t)


@inner
def direction_at(s: Array, i: int, t: float) -> tuple[float, float]:
    """The unit tangent. Where the derivative vanishes, as at a retracted handle, its limit is taken."""
    for _ in range(2):
        a, b, c = (1 - t) * (1 - t), 2 * t * (1 - t), t * t
        x = a * (s[i, 1, 0] - s[i, 0, 0]) + b * (s[i, 2, 0] - s[i, 1, 0]) + c * (s[i, 3, 0] - s[i, 2, 0])
        y = a * (s[i, 1, 1] - s[i, 0, 1]) + b * (s[i, 2, 1] - s[i, 1, 1]) + c * (s[i, 3, 1] - s[i, 2, 1])
        length = norm(x, y)
        if length > 1e-11:
            return x / length, y / length
        t += 1e-4 if t < 0.5 else -1e-4
    return 1.0, 0.0


@inner
def kink_between(s: Array, a: int, b: int) -> float:
    """The angle at which segment b leaves segment a."""
    (ax, ay), (bx, by) = direction_at(s, a, 1.0), direction_at(s, b, 0.0)
    return abs(turn_between(ax, ay, bx, by))


@inner
def hull_length(s: Array, i: int) -> float:
    """The length of the control polygon, which the curve's never exceeds."""
    length = 0.0
    for k in range(3):
        length += norm(s[i, k + 1, 0] - s[i, k, 0], s[i, k + 1, 1] - s[i, k, 1])
    return length


@inner
def hull_turn(s: Array, i: int) -> float:
    """The total turning of the control polygon, which the curve's never exceeds."""
    total, ax, ay = 0.0, 0.0, 0.0
    for k in range(3):
        bx, by = s[i, k + 1, 0] - s[i, k, 0], s[i, k + 1, 1] - s[i, k, 1]
        if abs(bx) + abs(by) > 1e-9:
            if ax != 0 or ay != 0:
                total += abs(turn_between(ax, ay, bx, by))
            ax, ay = bx, by
    return total


@inner
def chords_needed(s: Array, i: int, tolerance: float) -> int:
    """Wang's bound: n = sqrt(3/4 · max |second difference| / tolerance) even steps keep chords within tolerance."""
    if is_line(s, i):
        return 1
    bend = 0.0
    for k in range(2):
        x = s[i, k, 0] - 2 * s[i, k + 1, 0] + s[i, k + 2, 0]
        y = s[i, k, 1] - 2 * s[i, k + 1, 1] + s[i, k + 2, 1]
        bend = max(bend, norm(x, y))
    return int(min(math.sqrt(0.75 * bend / tolerance), 1000.0)) + 1


@inner
def turning_points(s: Array, i: int, axis: int) -> tuple[float, float]:
    """The roots of one coordinate's derivative. A missing root is outside [0, 1] or not a number."""
    p, q, r = s[i, 1, axis] - s[i, 0, axis], s[i, 2, axis] - s[i, 1, axis], s[i, 3, axis] - s[i, 2, axis]
    discriminant = q * q - p * r
    if discriminant < 0:
        return -1.0, -1.0
    m = p - q + math.copysign(math.sqrt(discriminant), p - q)
    return m / (p - 2 * q + r), p / m


@kernel
def contour_area(s: Array, first: int, last: int) -> float:
    """The signed area inside segments first..last-1, by Green's theorem; positive is clockwise on screen."""
    area, ox, oy = 0.0, s[first, 0, 0], s[first, 0, 1]
    for i in range(first, last):
        x0, x1, x2, x3 = s[i, 0, 0] - ox, s[i, 1, 0] - ox, s[i, 2, 0] - ox, s[i, 3, 0] - ox
        y0, y1, y2, y3 = s[i, 0, 1] - oy, s[i, 1, 1] - oy, s[i, 2, 1] - oy, s[i, 3, 1] - oy
        area += 6 * (x0 * y1 - x1 * y0 + x2 * y3 - x3 * y2) + x0 * y3 - x3 * y0
        area += 3 * (x0 * y2 - x2 * y0 + x1 * y2 - x2 * y1 + x1 * y3 - x3 * y1)
    return area / 20


@inner
def put_arc(s: Array, i: int, start: Point, end: Point, a: Point, b: Point, sweep: float, step: float) -> int:
    """Write the arc  centre + a·cos θ + b·sin θ,  θ from 0 to sweep > 0, which runs from `start` to `end`.

    Each cubic spans an angle φ of up to `step`, and has handles of 4/3 · tan(φ / 4).
    """
    pieces = max(1, math.ceil(sweep / step - 0.01))
    k = 4 / 3 * math.tan(sweep / pieces / 4)
    (x0, y0), (dx, dy), cx, cy = start, b, start[0] - a[0], start[1] - a[1]
    for piece in range(1, pieces + 1):
        cos, sin = math.cos(sweep * piece / pieces), math.sin(sweep * piece / pieces)
        x, y = end if piece == pieces else (cx + a[0] * cos + b[0] * sin, cy + a[1] * cos + b[1] * sin)
        ex, ey = b[0] * cos - a[0] * sin, b[1] * cos - a[1] * sin
        i = put_cubic(s, i, x0, y0, x0 + k * dx, y0 + k * dy, x - k * ex, y - k * ey, x, y)
        x0, y0, dx, dy = x, y, ex, ey
    return i


@inner
def copy_cubic(s: Array, i: int, to: Array, n: int, backwards: bool) -> int:
    for k in range(4):
        source = 3 - k if backwards else k
        to[n, k, 0], to[n, k, 1] = s[i, source, 0], s[i, source, 1]
    return n + 1
