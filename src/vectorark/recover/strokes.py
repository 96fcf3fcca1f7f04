"""Measure a stroke by probing the picture along the normals of its centre line."""

from typing import NamedTuple

import cv2
import numpy as np

from vectorark.kernels import Array
from vectorark.svg.drawing import FRAME, Geometry
from vectorark.svg.geometry.flatten import flatten

PROBES = 64
MAX_WIDTH = 24.0  # frame units
MIN_WIDTH = 1.5  # pixels; across the edge of a fill, the blend of its two sides measures less than this
_QUORUM = PROBES // 8
_STEP = 0.25  # pixels along a normal
_SAME_COLOUR = 20  # the most that a channel may differ, of 255
_EDGE_STEPS = 6  # anti-aliasing is over after this many steps


class Stroke(NamedTuple):
    colour: Array  # RGB
    width: float  # frame units
    distinct: bool  # False if the probes saw no band along the line; the width is then the least that can be seen
    centred: bool  # the band lies evenly about the line, as one that belongs to another shape seldom does


def probe_stroke(shape: Geometry, picture: Array) -> Stroke:
    """The commonest colour on the shape's contours, and the width of the band of that colour.

    A stroke may touch a neighbour of its own colour. Probes that find an edge equally far on both sides are therefore
    trusted first, and otherwise the nearer edge.
    """
    scale = len(picture) / FRAME
    points, normals = _probes(shape)
    offsets = np.arange(0, MAX_WIDTH / 2 * scale, _STEP)[:, None]
    rays = (points * scale - 0.5)[:, None] + np.stack([normals, -normals])[:, :, None] * offsets
    rays = rays.reshape(-1, len(offsets), 2).astype(np.float32)
    profiles = cv2.remap(picture, rays[..., 0], rays[..., 1], cv2.INTER_LINEAR, borderValue=(255, 255, 255))
    centres = profiles[:PROBES, 0].astype(int)
    alike = np.abs(centres[:, None] - centres).max(axis=2) <= _SAME_COLOUR
    agreeing = alike[alike.sum(axis=1).argmax()]
    near, far = np.sort(_edge_steps(profiles).reshape(2, PROBES)[:, agreeing] * _STEP, axis=0)
    seen = np.isfinite(near)
    centred = seen & (far <= 1.1 * near + 0.5) & (2 * near >= MIN_WIDTH)
    sure = bool(centred.sum() >= _QUORUM)
    width = 2 * float(np.median(near[centred if sure else seen])) if seen.any() else 0.0
    colour = np.median(centres[agreeing], axis=0).round()
    return Stroke(colour, round(max(width, MIN_WIDTH) / scale, 2), width >= MIN_WIDTH, sure)


def _probes(shape: Geometry) -> tuple[Array, Array]:
    """Points evenly spread along the contours, and the unit normals there."""
    points, starts = flatten(shape, 0.02)
    edges = np.diff(points, axis=0, append=points[-1:])
    edges[starts[1:] - 1] = 0  # no edge joins one contour to the next
    lengths = np.hypot(*edges.T)
    ends = np.cumsum(lengths)
    if ends[-1] == 0:
        return np.tile(points[0], (PROBES, 1)), np.tile([1.0, 0.0], (PROBES, 1))
    along = (np.arange(PROBES) + 0.5) / PROBES * ends[-1]
    edge = np.searchsorted(ends, along)
    tangents = edges[edge] / lengths[edge, None]
    return points[edge + 1] - tangents * (ends[edge] - along)[:, None], tangents[:, ::-1] * (-1, 1)


def _edge_steps(profiles: Array) -> Array:
    """For each profile, the steps to where its colour is halfway to the next one; infinite if it never changes."""
    change = np.abs(profiles.astype(int) - profiles[:, :1]).max(axis=2)
    rows, changed = np.arange(len(change)), change > _SAME_COLOUR
    beyond = np.minimum(changed.argmax(axis=1) + _EDGE_STEPS, change.shape[1] - 1)
    half = np.maximum.accumulate(change, axis=1)[rows, beyond] / 2
    first = (change > half[:, None]).argmax(axis=1)
    after, before = change[rows, first], change[rows, first - 1]
    return np.where(changed.any(axis=1), first - (after - half) / np.maximum(after - before, 1), np.inf)
