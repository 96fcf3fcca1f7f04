"""Recognise circles, ellipses and rectangles in a closed contour. Each is tested as it will be written, rounded."""

import cmath
import math
from typing import NamedTuple

import numpy as np

from vectorark.kernels import Array
from vectorark.polygon.readable.pieces import LINE, Pieces
from vectorark.polygon.readable.trail import Precision, on_grid

_MARGIN = 0.95  # for the error between samples
_FEWEST_SIDES_OF_A_CURVE = 9


class Oval(NamedTuple):
    centre: complex
    radii: complex  # along its own x and y
    degrees: float = 0.0


class Rectangle(NamedTuple):
    corner: complex
    sides: complex
    radius: float = 0.0
    degrees: float = 0.0  # about its centre


class Loop(NamedTuple):
    points: Array  # once round, without the first one again
    shares: Array  # of the perimeter that each stands for
    perimeter: float
    area: float  # positive is clockwise on screen

    @classmethod
    def through(cls, points: Array) -> "Loop":
        ring = np.concatenate([points[-1:], points, points[:1]])
        steps = np.abs(ring[1:] - ring[:-1])
        perimeter, area = steps[1:].sum(), ((points - points[0]).conj() * (ring[2:] - points[0])).imag.sum() / 2
        return cls(points, (steps[1:] + steps[:-1]) / (2 * perimeter or 1), float(perimeter), float(area))


def sharp_rectangle(pieces: Pieces, precision: Precision) -> Rectangle | None:
    """Four lines that are level and upright by turns."""
    if len(pieces.ends) != 5 or (pieces.kinds[1:] != LINE).any():
        return None
    corners = pieces.ends[1:]
    xs, ys = np.sort(corners.real), np.sort(corners.imag)
    low, high = (on_grid(complex(xs[k] + xs[k + 1], ys[k] + ys[k + 1]) / 2, precision.step) for k in (0, 2))
    wanted = np.array([low, complex(high.real, low.imag), high, complex(low.real, high.imag)])
    apart = np.abs(corners[:, None] - wanted)
    in_turn = set(np.diff(apart.argmin(axis=1)) % 4) in ({1}, {3})
    return Rectangle(low, high - low) if in_turn and apart.min(axis=1).max() <= precision.tolerance / 2 else None


def round_shape(loop: Loop, pieces: Pieces, precision: Precision) -> Oval | Rectangle | None:
    """The simplest that fits, and upright if that fits too."""
    lines = pieces.kinds[1:] == LINE
    if lines.all() and len(lines) < _FEWEST_SIDES_OF_A_CURVE:
        return None
    centre = complex(loop.points @ loop.shares)
    if not _goes_round_once(loop.points - centre):
        return None
    limit = _MARGIN * precision.tolerance
    if (circle := _circle(loop, centre, precision.step)) and _oval_error(loop, circle) <= limit:
        return circle
    sides = np.diff(pieces.ends)[lines]
    for turned in (False, True):
        found: list[tuple[float, Oval | Rectangle]] = []
        if oval := _ellipse(loop, centre, turned, precision.step):
            found.append((_oval_error(loop, oval), oval))
        if len(sides):
            degrees = _tilt(cmath.phase(sides[np.abs(sides).argmax()])) if turned else 0.0
            if rectangle := _round_rectangle(loop, centre, degrees, precision):
                found.append((_rectangle_error(loop, rectangle), rectangle))
        if found and (best := min(found, key=lambda fit: fit[0]))[0] <= limit:
            return best[1]
    return None


def _goes_round_once(points: Array) -> bool:
    turns = np.angle(points[1:] * points[:-1].conj())
    return bool(np.abs(turns).sum() < 2 * math.pi + 0.01 and abs(turns.sum()) > math.pi)


def _tilt(radians: float) -> float:
    """In degrees from the nearest axis."""
    return round((math.degrees(radians) + 45) % 90 - 45, 2)


def _turn(degrees: float) -> complex:
    return cmath.rect(1, math.radians(degrees))


def _solve(loop: Loop, columns: list[Array], target: Array | float) -> list[float] | None:
    terms = np.array(columns)
    weighted = terms * loop.shares
    try:
        return list(np.linalg.solve(weighted @ terms.T, (weighted * target).sum(axis=1)))
    except np.linalg.LinAlgError:
        return None


def _circle(loop: Loop, middle: complex, step: float) -> Oval | None:
    """Least squares on |z|² = 2·c·z + k."""
    z = loop.points - middle
    if not (fit := _solve(loop, [2 * z.real, 2 * z.imag], np.abs(z) ** 2)):
        return None
    centre = on_grid(middle + complex(*fit), step)
    radii = on_grid(np.abs(loop.points - centre) @ loop.shares * (1 + 1j), step)
    return Oval(centre, radii) if radii else None


def _ellipse(loop: Loop, middle: complex, turned: bool, step: float) -> Oval | None:
    """Least squares on a·x² + c·y² + d·x + e·y (+ b·x·y) = 1. The turn is found first, and then taken out."""
    z, degrees = loop.points - middle, 0.0
    if turned and (fit := _solve(loop, [z.real**2, z.imag**2, z.real, z.imag, z.real * z.imag], 1.0)):
        degrees = _tilt(math.atan2(fit[4], fit[0] - fit[1]) / 2)
        z = z / _turn(degrees)
    if not (fit := _solve(loop, [z.real**2, z.imag**2, z.real, z.imag], 1.0)) or not min(fit[:2]) > 0:
        return None
    a, c, d, e = fit
    level = 1 + d * d / (4 * a) + e * e / (4 * c)
    radii = on_grid(complex(math.sqrt(level / a), math.sqrt(level / c)), step)
    centre = on_grid(middle - complex(d / a, e / c) / 2 * _turn(degrees), step)
    return Oval(centre, radii, degrees) if radii.real and radii.imag else None


def _oval_error(loop: Loop, oval: Oval) -> float:
    """The distance to first order, which is blind to tips that reach past the contour: those are measured apart."""
    z, rx, ry = (loop.points - oval.centre) / _turn(oval.degrees), oval.radii.real, oval.radii.imag
    level = np.hypot(z.real / rx, z.imag / ry)
    error = np.abs(level - 1) * level / (np.hypot(z.real / rx**2, z.imag / ry**2) + 1e-300)
    along, long, short = (z.real, rx, ry) if rx > ry else (z.imag, ry, rx)
    return float(max(error.max(), long - min(along.max(), -along.min()) if long > 4 * short else 0))


def _round_rectangle(loop: Loop, middle: complex, degrees: float, precision: Precision) -> Rectangle | None:
    z, (tolerance, step, _) = (loop.points - middle) / _turn(degrees), precision
    low, high = (complex(_side(v.real, loop, tolerance), _side(v.imag, loop, tolerance)) for v in (-z, z))
    centre, sides = (high - low) / 2, high + low
    z -= centre
    radius, most = _corner_radius(z, sides / 2), min(sides.real, sides.imag) / 2
    if radius > most - 3 * tolerance:  # the ends are half circles, so pushing their points out squares them off
        axis = 1 if sides.real > sides.imag else 1j
        along, across = (z / axis).real, (z / axis).imag
        bend = np.where(np.abs(across) < 0.7 * most, most - np.sqrt(np.maximum(most**2 - across**2, 0)), -math.inf)
        back, ahead = _side(bend - along, loop, tolerance), _side(bend + along, loop, tolerance)
        if not back + ahead > 0:
            return None
        centre += (ahead - back) / 2 * axis
        radius, sides = math.inf, complex(back + ahead, 2 * most) if axis == 1 else complex(2 * most, back + ahead)
    centre = middle + centre * _turn(degrees)
    corner = on_grid(centre - sides / 2, step)
    sides = on_grid(centre + sides / 2, step) - corner
    radius = min(float(np.round(radius / step)) * step, sides.real / 2, sides.imag / 2)
    return Rectangle(corner, sides, radius, degrees) if radius > 0 else None


def _side(values: Array, loop: Loop, tolerance: float) -> float:
    """Where the far side lies: the median, by length, of the points that are near the furthest."""
    near = np.flatnonzero(values >= values.max() - 2 * tolerance)
    near = near[values[near].argsort()]
    lengths = loop.shares[near].cumsum()
    return float(values[near[lengths.searchsorted(lengths[-1] / 2)]])


def _corner_radius(z: Array, half: complex) -> float:
    """The mean of the four. A point that lies u and v inside two sides is on the corner of radius u + v + √(2·u·v)."""
    total = 0.0
    for u in (half.real + z.real, half.real - z.real):
        for v in (half.imag + z.imag, half.imag - z.imag):
            n = (u + v).argmin()
            total += u[n] + v[n] + math.sqrt(max(2 * u[n] * v[n], 0))
    return total / 4


def _rectangle_error(loop: Loop, rectangle: Rectangle) -> float:
    corner, sides, radius, degrees = rectangle
    z = (loop.points - corner - sides / 2) / _turn(degrees)
    x, y = np.abs(z.real) - sides.real / 2 + radius, np.abs(z.imag) - sides.imag / 2 + radius
    distance = np.hypot(np.maximum(x, 0), np.maximum(y, 0)) + np.minimum(np.maximum(x, y), 0) - radius
    return float(np.abs(distance).max())
