"""3×3 affine matrices, in plain arithmetic: BLAS rounds differently from one processor to the next."""

import math

import numpy as np

from vectorark.kernels import Array

IDENTITY = np.eye(3)


def matrix(a: float, b: float, c: float, d: float, e: float, f: float) -> Array:
    """SVG's `matrix(a b c d e f)`."""
    return np.array(((a, c, e), (b, d, f), (0.0, 0.0, 1.0)))


def entries(m: Array) -> tuple[float, float, float, float, float, float]:
    (a, c, e), (b, d, f), _ = m.tolist()
    return a, b, c, d, e, f


def translation(x: float, y: float) -> Array:
    return matrix(1, 0, 0, 1, x, y)


def scaling(factor: float, x: float = 0.0, y: float = 0.0) -> Array:
    """Scale about the origin, then move by (x, y)."""
    return matrix(factor, 0, 0, factor, x, y)


def rotation(degrees: float) -> Array:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return matrix(cos, sin, -sin, cos, 0, 0)


def compose(outer: Array, *inner: Array) -> Array:
    """The product of the matrices: the last one applies first."""
    a, b, c, d, e, f = entries(outer)
    for m in inner:
        g, h, i, j, x, y = entries(m)
        e, f = a * x + c * y + e, b * x + d * y + f
        a, b, c, d = a * g + c * h, b * g + d * h, a * i + c * j, b * i + d * j
    return matrix(a, b, c, d, e, f)


def inverse(m: Array) -> Array:
    a, b, c, d, e, f = entries(m)
    det = a * d - b * c
    return matrix(d / det, -b / det, -c / det, a / det, (c * f - d * e) / det, (b * e - a * f) / det)


def scale_of(m: Array) -> float:
    """The geometric mean of the two stretches; 0 if the matrix flattens the plane."""
    a, b, c, d, _, _ = entries(m)
    return math.sqrt(abs(a * d - b * c))


def stretches(m: Array) -> tuple[float, float]:
    """The least and the greatest factor by which a length can change (the singular values)."""
    a, b, c, d, _, _ = entries(m)
    turning, mirroring = math.hypot(a + d, b - c) / 2, math.hypot(a - d, b + c) / 2
    return abs(turning - mirroring), turning + mirroring
