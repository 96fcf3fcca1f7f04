"""Smooth a run of edge points, and put back the corners that pixels have rounded off."""

import math

import numpy as np

from vectorark.kernels import Array, inner, kernel
from vectorark.polygon.fit.samples import MAY_JOIN, MUST_TURN
from vectorark.svg.geometry.cubic import norm, turn_between

X, Y, ALLOWED, ROLE = range(4)  # the columns of a mark: a point that the fit must pass, within the distance allowed
LEAST_CORNER = math.radians(28)
SHARPEST = math.radians(168)
LONGEST_STEP = 8  # steps between two marks


@kernel
def evenly(points: Array, step: float) -> Array:
    """Rows of (x, y, allowed) at equal steps along a polyline, with both its ends."""
    along = np.zeros(len(points))
    for i in range(1, len(points)):
        along[i] = along[i - 1] + norm(points[i, X] - points[i - 1, X], points[i, Y] - points[i - 1, Y]) + 1e-9
    steps, i = max(int(along[-1] / step + 0.5), min(len(points) - 1, 8)), 0
    even = np.empty((steps + 1, 3))
    for k in range(steps + 1):
        at = along[-1] * k / steps
        while i + 2 < len(points) and along[i + 1] < at:
            i += 1
        for c in range(3):
            even[k, c] = points[i, c] + (points[i + 1, c] - points[i, c]) * (at - along[i]) / (along[i + 1] - along[i])
    return even


@inner
def _flank(p: Array, first: int, count: int) -> tuple[float, float, float, float, float]:
    """The line through `count` points: their mean, their direction, and the root of their mean squared distance."""
    x = y = dx = dy = off = 0.0
    for k in range(count):
        i, t = (first + k) % len(p), k - (count - 1) / 2
        x, y, dx, dy = x + p[i, X] / count, y + p[i, Y] / count, dx + t * p[i, X], dy + t * p[i, Y]
    length = norm(dx, dy) + 1e-12
    for k in range(count):
        i = (first + k) % len(p)
        off += ((p[i, X] - x) * dy - (p[i, Y] - y) * dx) ** 2
    return x, y, dx / length, dy / length, math.sqrt(off / count) / length


@inner
def _corner_at(p: Array, i: int, gap: int, flank: int, rounding: float) -> tuple[float, float, float]:
    """Where the lines before and after point i meet, and the angle between them; 0 unless the points go near there.

    A bend that begins d from that place passes d·tan(turn / 4) from it. Pixels alone give a d of up to `rounding`.
    """
    ax, ay, ux, uy, bent_before = _flank(p, i - gap - flank + 1, flank)
    bx, by, vx, vy, bent_after = _flank(p, i + gap, flank)
    turn = abs(turn_between(ux, uy, vx, vy))
    if not LEAST_CORNER < turn < SHARPEST or max(bent_before, bent_after) > 0.15 * rounding:
        return 0.0, 0.0, 0.0
    ahead = ((bx - ax) * vy - (by - ay) * vx) / (ux * vy - uy * vx)
    x, y = ax + ux * ahead, ay + uy * ahead
    missed = norm(x - p[i, X], y - p[i, Y]) / math.tan(turn / 4) * min(1.4 * math.cos(turn / 2) + 0.3, 1.0)
    return x, y, turn / (1 + missed / rounding) if missed < rounding else 0.0


@kernel
def find_corners(p: Array, closed: bool, gap: int, flank: int, rounding: float) -> Array:
    """Rows of (index, x, y). A closed run does not repeat its first point."""
    n, reach = len(p), gap + flank - 1
    found, corners, count = np.zeros((n, 3)), np.empty((n, 3)), 0
    for i in range(n):
        if (n > 2 * reach + 2) if closed else (reach <= i < n - reach):
            found[i, 0], found[i, 1], found[i, 2] = _corner_at(p, i, gap, flank, rounding)
    for i in range(n):
        best = found[i, 2] > 0
        for k in range(1, 2 * gap + 1 if best else 0):
            best &= found[(i - k) % n, 2] < found[i, 2] and found[(i + k) % n, 2] <= found[i, 2]
        if best:
            corners[count, 0], corners[count, 1], corners[count, 2] = i, found[i, 0], found[i, 1]
            count += 1
    return corners[:count]


@kernel
def smoothed(p: Array, closed: bool, radius: int) -> Array:
    """Each point on the parabola that fits its neighbours best, which does not shrink a bend as their mean would."""
    n, out = len(p), p.copy()
    radius = min(radius, (n - 1) // (6 if closed else 2))
    for i in range(n if radius > 1 else 0):
        middle = i if closed else min(max(i, radius), n - 1 - radius)
        for c in range(3):
            w0 = w2 = w4 = m0 = m1 = m2 = 0.0
            for k in range(-radius, radius + 1):
                weight, value = 1 - (k / (radius + 1)) ** 2, p[(middle + k) % n, c]
                w0, w2, w4 = w0 + weight, w2 + weight * k * k, w4 + weight * k**4
                m0, m1, m2 = m0 + weight * value, m1 + weight * value * k, m2 + weight * value * k * k
            bend, t = (m2 * w0 - m0 * w2) / (w4 * w0 - w2 * w2), i - middle
            out[i, c] = (m0 - bend * w2) / w0 + m1 / w2 * t + bend * t * t if c != ALLOWED else m0 / w0
    return out


@kernel
def thinned(p: Array) -> Array:
    """Marks for a run: enough of its points that the chords between them stay well within what is allowed."""
    marks, n, i = np.empty((len(p), 4)), 0, 0
    while True:
        marks[n, X], marks[n, Y], marks[n, ALLOWED], marks[n, ROLE] = p[i, X], p[i, Y], p[i, ALLOWED], MAY_JOIN
        n += 1
        if i == len(p) - 1:
            return marks[:n]
        j = i + 1
        while j + 1 < min(len(p), i + LONGEST_STEP + 1):
            x, y, m = p[j + 1, X] - p[i, X], p[j + 1, Y] - p[i, Y], (i + j + 1) // 2
            if abs((p[m, X] - p[i, X]) * y - (p[m, Y] - p[i, Y]) * x) > 0.25 * p[m, ALLOWED] * norm(x, y):
                break
            j += 1
        i = j


def marks_along(points: Array, closed: bool, step: float, blur: float) -> Array:
    """Marks for rows of (x, y, allowed). A closed run repeats its first point, and so do its marks."""
    p = evenly(points, step)[: -1 if closed else None]
    gap, flank, radius = 2 + (blur > 0.6), 4 + (blur > 0.6), 4 + round(2 * blur)
    corners = find_corners(p, closed, gap, flank, (1.5 + 0.9 * blur) * step)
    if not len(corners):
        p = smoothed(p, closed, radius)
        return thinned(np.concatenate([p, p[:1]]) if closed else p)
    if closed:
        p = np.concatenate([p, p])
        corners = np.concatenate([corners, np.add(corners[:1], (len(p) // 2, 0, 0))])
    at = corners[:, 0].astype(int)
    tips = np.column_stack([corners[:, 1:], p[at, ALLOWED], np.full(len(at), MUST_TURN)])
    parts = []
    for k, (first, last) in enumerate(zip([0, *(at + gap)], [*(at - gap + 1), len(p)], strict=True)):
        if last > first and not (closed and k in (0, len(at))):
            parts.append(thinned(smoothed(p[first:last], False, radius)))
        parts.append(tips[k : k + 1])
    return np.concatenate(parts)
