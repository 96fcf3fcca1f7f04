"""The circle nearest to some points, and a circle as a rounded polygon."""

import math

import numpy as np

from vectorark.kernels import Array, kernel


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
