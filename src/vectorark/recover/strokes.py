"""Find strokes by probing the picture along the normals of their centre lines (VectorArk, section 7.4)."""

import math
from typing import NamedTuple

import numpy as np

from vectorark.kernels import Array, inner, kernel
from vectorark.recover.stack import Colour, colour_at, dot, minus
from vectorark.svg.drawing import FRAME, Geometry
from vectorark.svg.geometry.flatten import flatten

PROBES = 48
MAX_WIDTH = 32.0  # frame units
_QUORUM = 0.12  # of the probes
_STEP = 0.5  # pixels along a normal
_SAME_COLOUR = (28 / 255) ** 2  # |difference|²
_RIPPLE = 10 / 255  # the slope, a pixel, that JPEG leaves inside a flat colour
_SETTLED = 0.15  # an edge is over where its slope has fallen to this part of its steepest


class Band(NamedTuple):
    """What lies along one shape's contours."""

    colour: Array  # premultiplied RGBA, from 0 to 1
    width: float  # frame units; 0 if too few probes agree on one
    support: float  # the share of the probes that saw both its edges


def probe_stroke(shape: Geometry, rgba: Array) -> Band:
    """The colour and width that most probes agree on."""
    scale = len(rgba) / FRAME
    points, starts = flatten(shape, 0.02)
    colours, reaches = _probe(points * scale, starts, rgba, MAX_WIDTH / 2 * scale)
    probe, width, votes, support = _vote(colours, reaches)
    return Band(colours[probe], width / scale if votes >= _QUORUM * PROBES else 0.0, support / PROBES)


@inner
def _sample(rgba: Array, x: float, y: float) -> Colour:
    """Bilinear. Beyond the picture its border goes on."""
    last = len(rgba) - 1
    x, y = min(max(x - 0.5, 0.0), last), min(max(y - 0.5, 0.0), last)
    u, v, total = int(x), int(y), (0.0, 0.0, 0.0, 0.0)
    for corner in range(4):
        i, j = min(v + (corner >> 1), last), min(u + (corner & 1), last)
        k = (y - v if corner >> 1 else 1 - y + v) * (x - u if corner & 1 else 1 - x + u) / -255
        total = minus(total, (rgba[i, j, 0] * k, rgba[i, j, 1] * k, rgba[i, j, 2] * k, rgba[i, j, 3] * k))
    return total


@inner
def _edge(rgba: Array, x: float, y: float, dx: float, dy: float, profile: Array) -> tuple[float, Colour]:
    """How far along a ray the colour is halfway to the next one, and the change; infinite if there is none."""
    centre, steepest = _sample(rgba, x, y), 0.0
    change, profile[0] = minus(centre, centre), 0.0
    for step in range(1, len(profile)):
        change = minus(_sample(rgba, x + dx * step * _STEP, y + dy * step * _STEP), centre)
        profile[step] = math.sqrt(dot(change, change))
        slope = profile[step] - profile[step - 1]
        steepest = max(steepest, slope)
        if profile[step - 1] ** 2 > _SAME_COLOUR and steepest > _RIPPLE * _STEP and slope < _SETTLED * steepest:
            half, k = max(profile[step], profile[step - 1]) / 2, step - 1
            while profile[k - 1] > half:
                k -= 1
            return (k - (profile[k] - half) / (profile[k] - profile[k - 1])) * _STEP, change
    return math.inf, change


@kernel
def _probe(points: Array, starts: Array, rgba: Array, reach: float) -> tuple[Array, Array]:
    """At points evenly spread along the polylines: the colour, and the pixels to its nearer and its further edge.

    Both are 0 on a slope between two colours, which is the blurred edge of a fill and no band.
    """
    lengths, total = np.zeros(len(points)), 0.0
    for contour in range(len(starts) - 1):
        for i in range(starts[contour], starts[contour + 1] - 1):
            lengths[i] = math.hypot(points[i + 1, 0] - points[i, 0], points[i + 1, 1] - points[i, 1]) + 1e-6
            total += lengths[i]
    colours, reaches, profile = np.empty((PROBES, 4)), np.zeros((PROBES, 2)), np.empty(int(reach / _STEP) + 8)
    i, passed = 0, 0.0
    for probe in range(PROBES):
        along = (probe + 0.5) / PROBES * total
        while passed + lengths[i] < along:
            i, passed = i + 1, passed + lengths[i]
        dx, dy = (points[i + 1, 0] - points[i, 0]) / lengths[i], (points[i + 1, 1] - points[i, 1]) / lengths[i]
        x, y = points[i, 0] + dx * (along - passed), points[i, 1] + dy * (along - passed)
        dx, dy = (-dy, dx) if total > 1 and lengths[i] > 1e-5 else (math.cos(probe), math.sin(probe))  # a dot
        centre = _sample(rgba, x, y)
        for channel in range(4):
            colours[probe, channel] = centre[channel]
        (left, to_left), (right, to_right) = _edge(rgba, x, y, dx, dy, profile), _edge(rgba, x, y, -dx, -dy, profile)
        near = min(left, right)
        if near < math.inf and not (max(left, right) < math.inf and dot(to_left, to_right) > 0):
            step, contrast = near / 2, to_left if left < right else to_right
            slope = minus(_sample(rgba, x + dx * step, y + dy * step), _sample(rgba, x - dx * step, y - dy * step))
            if dot(slope, slope) > 0.3**2 * dot(contrast, contrast):
                continue
        reaches[probe, 0], reaches[probe, 1] = near, max(left, right)
    return colours, reaches


@kernel
def _vote(colours: Array, reaches: Array) -> tuple[int, float, float, int]:
    """The probe whose colour and width get most votes, the mean of those widths, the votes, and the whole ones.

    A probe with an edge about as far on each side has a whole vote. A stroke may touch a neighbour, or its own fill,
    of the same colour, so any other has half a vote, for twice the way to its nearer edge.
    """
    best, best_width, most, best_whole = 0, 0.0, -1.0, 0
    widths, shares = np.empty(PROBES), np.empty(PROBES)
    for i in range(PROBES):
        near, far = reaches[i, 0], reaches[i, 1]
        widths[i], shares[i] = (near + far, 1.0) if far <= 1.8 * near + 0.5 else (2 * near, 0.5)
        if not 0 < near < math.inf:
            widths[i], shares[i] = 0.0, 1e-3
    for i in range(PROBES):
        votes, total, whole = 0.0, 0.0, 0
        for j in range(PROBES):
            difference = minus(colour_at(colours, i), colour_at(colours, j))
            if dot(difference, difference) < 4 * _SAME_COLOUR and abs(widths[i] - widths[j]) <= 0.3 + widths[i] / 16:
                votes, total, whole = votes + shares[j], total + shares[j] * widths[j], whole + (shares[j] == 1)
        if votes > most:
            best, best_width, most, best_whole = i, total / votes, votes, whole
    return best, best_width, most, best_whole
