"""A circle has no start and no direction of its own. It is always the upright square around it."""

import math

import numpy as np

from vectorark.kernels import Array, kernel
from vectorark.polygon.fit.numbers import CHOICES, TIE_BREAK, choice, shortened, tokens_of
from vectorark.polygon.fit.samples import ALONG, MUST_TURN, ROLE, WEIGHT, X, Y
from vectorark.svg.geometry.cubic import norm

ROUND_WITHIN = 0.35  # of the tolerance


@kernel
def best_circle(p: Array, weights: Array) -> tuple[float, float, float]:
    """Kåsa's fit: the centre and radius that minimise Σ weight·(|p − centre|² − radius²)²."""
    total = mean_x = mean_y = xx = xy = yy = bx = by = 0.0
    for i in range(len(weights)):
        total, mean_x, mean_y = total + weights[i], mean_x + weights[i] * p[i, 0], mean_y + weights[i] * p[i, 1]
    for i in range(len(weights)):
        x, y, w = p[i, 0] - mean_x / total, p[i, 1] - mean_y / total, weights[i]
        xx, xy, yy = xx + w * x * x, xy + w * x * y, yy + w * y * y
        bx, by = bx + w * x * (x * x + y * y) / 2, by + w * y * (x * x + y * y) / 2
    x, y = (bx * yy - by * xy) / (xx * yy - xy * xy), (by * xx - bx * xy) / (xx * yy - xy * xy)
    return mean_x / total + x, mean_y / total + y, math.sqrt(x * x + y * y + (xx + yy) / total)


@kernel
def circle_vertices(x: float, y: float, radius: float, clockwise: bool) -> Array:
    v = np.empty((4, 3))
    for k in range(4):
        across, down = (k == 1 or k == 2, k >= 2) if clockwise else (k >= 2, k == 1 or k == 2)
        v[k, 0], v[k, 1], v[k, 2] = x + radius * (2 * across - 1), y + radius * (2 * down - 1), radius
    return v


@kernel
def fit_circle(p: Array, tolerance: float, price: float) -> Array:
    """Four vertices, or none if the closed contour is no circle."""
    cx, cy, _ = best_circle(p, p[:-1, WEIGHT].copy())
    least, most, area = np.inf, 0.0, 0.0
    for i in range(len(p) - 1):
        distance = norm(p[i, X] - cx, p[i, Y] - cy) if p[i, ROLE] != MUST_TURN else np.inf
        least, most = min(least, distance), max(most, distance)
        area += (p[i, X] - cx) * (p[i + 1, Y] - cy) - (p[i + 1, X] - cx) * (p[i, Y] - cy)
    radius, length = (least + most) / 2, p[-1, ALONG]
    if not (
        most - radius < min(ROUND_WITHIN * tolerance, radius / 20) and abs(length / (2 * math.pi * radius) - 1) < 0.05
    ):
        return np.empty((0, 3))

    # Moving the centre by e costs L·e²/2, and changing the radius costs L·e². Each number is written four times.
    best, cheapest, allowed = (0.0, 0.0, 0.0), np.inf, tolerance / 4
    for index in range(CHOICES):
        r = choice(radius, index)
        left, top = shortened(cx - r, price * length / 8, allowed), shortened(cy - r, price * length / 8, allowed)
        moved = ((left + r - cx) ** 2 + (top + r - cy) ** 2) / 2 + (r - radius - TIE_BREAK) ** 2
        sides = tokens_of(left) + tokens_of(left + 2 * r) + tokens_of(top) + tokens_of(top + 2 * r)
        cost = 4 * tokens_of(r) + 2 * sides + price * length * moved
        if r > 0 and abs(r - radius) <= max(allowed, 0.0051) and cost < cheapest:
            best, cheapest = (left, top, r), cost
    (left, top, r), v = best, np.empty((4, 3))
    for k in range(4):
        across, down = (k == 1 or k == 2, k >= 2) if area > 0 else (k >= 2, k == 1 or k == 2)
        v[k, 0], v[k, 1], v[k, 2] = left + 2 * r * across, top + 2 * r * down, r
    return v if r else v[:0]
