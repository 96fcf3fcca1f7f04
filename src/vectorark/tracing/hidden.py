"""Carry a shape on underneath the shapes above it, by the simplest way that stays out of sight. No seam shows then.

`cover` holds each pixel's rank where that is opaque, so a shape is hidden wherever `cover` exceeds its own rank.
"""

import math

import numpy as np

from vectorark.kernels import Array, inner, kernel
from vectorark.polygon.fit.samples import MUST_TURN
from vectorark.svg.geometry.cubic import norm
from vectorark.tracing.corners import ALLOWED, ROLE, X, Y

MARGIN = 0.4  # pixels between a hidden edge and any that shows
FREE_END = 2.5  # nearer than this to where it comes out, an edge needs no margin
DEEPEST = 0.03  # of the picture's longer side
LOOK_AHEAD = 700  # points
SAFE, CLOSE, EXPOSED = range(3)


@inner
def cover_at(cover: Array, x: float, y: float) -> int:
    return cover[int(y), int(x)] if 0 <= y < cover.shape[0] and 0 <= x < cover.shape[1] else -1


@kernel
def inset(p: Array, cover: Array, rank: int, deepest: float) -> Array:
    """Rows of (x, y, depth): each point moved halfway across what covers it. The ends stay."""
    n, out = len(p), np.zeros((len(p), 5))
    for i in range(n):
        a, b = max(i - 3, 0), min(i + 3, n - 1)
        length = norm(p[b, X] - p[a, X], p[b, Y] - p[a, Y]) + 1e-9
        nx, ny, across = (p[b, Y] - p[a, Y]) / length, (p[a, X] - p[b, X]) / length, 1.0
        while across < 2 * deepest and cover_at(cover, p[i, X] + nx * across, p[i, Y] + ny * across) > rank:
            across += 0.5
        out[i, 2], out[i, 3], out[i, 4] = across / 2 - 0.125 if 0 < i < n - 1 else 0.0, nx, ny
    for i in range(1, n):
        out[i, 2] = min(out[i, 2], out[i - 1, 2] + 0.7)
    for i in range(n - 1, -1, -1):
        out[i, 2] = min(out[i, 2], out[min(i + 1, n - 1), 2] + 0.7)
        out[i, X], out[i, Y] = p[i, X] + out[i, 3] * out[i, 2], p[i, Y] + out[i, 4] * out[i, 2]
    return out[:, :3].copy()


@inner
def _chord_state(q: Array, i: int, j: int, cover: Array, rank: int, margin: float) -> int:
    dx, dy = q[j, X] - q[i, X], q[j, Y] - q[i, Y]
    length, state = norm(dx, dy) + 1e-9, SAFE
    follows = True
    for k in range(i + 1, j):
        x, y = q[k, X] - q[i, X], q[k, Y] - q[i, Y]
        along = min(max((x * dx + y * dy) / length**2, 0.0), 1.0)
        if norm(x - along * dx, y - along * dy) > max(0.35, 0.6 * q[k, 2]):
            follows = False
            break
    steps = 0 if follows else int(length / 0.7) + 1
    for k in range(1, steps):
        x, y = q[i, X] + dx * k / steps, q[i, Y] + dy * k / steps
        from_end = min(norm(x - q[0, X], y - q[0, Y]), norm(x - q[-1, X], y - q[-1, Y]))
        if from_end > 1.0 and cover_at(cover, x, y) < rank:
            return EXPOSED
        if state == SAFE and from_end > FREE_END:
            near = min(margin, 0.1 * margin * from_end)
            for corner in range(4):
                if cover_at(cover, x + near * (corner % 2 * 2 - 1), y + near * (corner // 2 * 2 - 1)) <= rank:
                    state = CLOSE
    return state


@kernel
def chords(q: Array, cover: Array, rank: int, margin: float) -> Array:
    """Marks at the ends of a few long chords of the inset points, without the two outer ends.

    A chord sweeps on until it would be seen, so it never jumps over a hole in the cover.
    """
    marks, n, i = np.empty((len(q), 4)), 0, 0
    while True:
        best, j = i + 1, i + 1
        while j < min(len(q) - 1, i + LOOK_AHEAD):
            j = min(j + 2, len(q) - 1)
            state = _chord_state(q, i, j, cover, rank, margin)
            if state == EXPOSED:
                break
            best = j if state == SAFE else best
        if best >= len(q) - 1:
            return marks[:n]
        i = best
        marks[n, X], marks[n, Y], marks[n, ALLOWED], marks[n, ROLE] = q[i, X], q[i, Y], MARGIN, MUST_TURN
        n += 1


@kernel
def disc_is_covered(x: float, y: float, radius: float, cover: Array, rank: int) -> bool:
    """Whether a disc shows nothing lower than `rank`, leaving aside its outermost pixel."""
    for row in range(math.floor(y - radius), math.ceil(y + radius)):
        for column in range(math.floor(x - radius), math.ceil(x + radius)):
            if norm(column + 0.5 - x, row + 0.5 - y) < radius - 0.8 and cover_at(cover, column, row) < rank:
                return False
    return True
