"""Move vertices and roundness together to fit the samples: Levenberg-Marquardt on a sliding window."""

import math

import numpy as np

from vectorark.kernels import Array, inner, kernel
from vectorark.polygon.fit.residuals import OVERLAP_WEIGHT, WINDOW, System, measure
from vectorark.polygon.fit.scaffold import Scaffold
from vectorark.polygon.polygons import SHARP, D, make_room

MAX_STEPS = 10
WORTH = 0.05  # tokens: a smaller gain ends the descent
MIN_ROUNDNESS = 0.01


@inner
def _solve(system: System, size: int, damping: float, factor: Array, step: Array) -> None:
    """(hessian + damping)·step = gradient, by Cholesky. A fixed number has an empty row, and so does not move."""
    for a in range(size):
        start = 0
        while start < a and system.hessian[a, start] == 0:
            factor[a, start], start = 0.0, start + 1
        total = system.gradient[a]
        for b in range(start, a):
            value = system.hessian[a, b]
            for c in range(start, b):
                value -= factor[a, c] * factor[b, c]
            factor[a, b] = value * factor[b, b]
            total -= factor[a, b] * step[b]
        pivot = system.hessian[a, a] + damping
        for c in range(start, a):
            pivot -= factor[a, c] * factor[a, c]
        factor[a, a] = 1 / math.sqrt(max(pivot, damping))  # the diagonal is kept inverted
        step[a] = total * factor[a, a]
    for a in range(size - 1, -1, -1):
        step[a] *= factor[a, a]
        for b in range(a):
            step[b] -= factor[a, b] * step[a]


@kernel
def refine_window(s: Scaffold, low: int, size: int, system: System, price: float) -> None:
    v = s.v
    error, damping = measure(s, low, size, system, True, OVERLAP_WEIGHT)[0], 2e-3
    work = np.empty((3 * size + 2, 3 * size))
    step, saved = work[-1], work[-2]
    for _ in range(MAX_STEPS):
        _solve(system, 3 * size, damping, work, step)
        promised = 0.0
        for a in range(3 * size):
            promised += step[a] * system.gradient[a]
        if not price * promised > WORTH:
            break
        for a in range(3 * size):
            k, axis = (low + a // 3) % len(v), a % 3
            saved[a] = v[k, axis]
            v[k, axis] += step[a]
            if axis == D and saved[a] != SHARP:
                v[k, D] = max(v[k, D], saved[a] / 4, MIN_ROUNDNESS)
        if measure(s, low, size, system, False, OVERLAP_WEIGHT)[0] < error:
            error, damping = measure(s, low, size, system, True, OVERLAP_WEIGHT)[0], damping / 3
        else:
            damping *= 10
            for a in range(3 * size):
                v[(low + a // 3) % len(v), a % 3] = saved[a]


@kernel
def refine(s: Scaffold, system: System, price: float) -> None:
    """Each run of round vertices, in windows that overlap."""
    m, start = len(s.v), 0
    while start < m and s.v[start, D] != SHARP:
        start += 1
    k, end = start, start + m + (WINDOW // 2 if start == m and m > WINDOW else 0)
    while k < end:
        size = 0
        while size < WINDOW and k + size < end and s.v[(k + size) % m, D] != SHARP:
            size += 1
        if size:
            refine_window(s, k % m, size, system, price)
        goes_on = size == WINDOW and k + size < end and s.v[(k + size) % m, D] != SHARP
        k += WINDOW - 3 if goes_on else size + 1
    make_room(s.v, s.closed)
