"""One loop of edge points into one rounded polygon: exact where it shows, and simple where it is hidden."""

import math
from typing import NamedTuple

import numpy as np

from vectorark.kernels import Array
from vectorark.polygon.fit.circle import best_circle, circle_vertices
from vectorark.polygon.fit.residuals import System
from vectorark.polygon.fit.samples import MUST_TURN
from vectorark.tracing import hidden
from vectorark.tracing.corners import ALLOWED, ROLE, marks_along
from vectorark.tracing.fitting import fit_marks

SHORTEST_RUN = 3  # cracks; a shorter run, shown or hidden, goes with its neighbours
FEW_CHORDS = 3


class Sheet(NamedTuple):
    """What all of a picture's contours share. Lengths are in the restored picture's pixels."""

    cover: Array
    step: float  # between the points that are smoothed
    blur: float  # in steps
    tolerance: float
    unit: float  # the length of a frame unit
    system: System


def fit_loop(points: Array, covered: Array, rank: int, is_hole: bool, sheet: Sheet) -> Array:
    """Vertices in frame units, for rows of (x, y, allowed) and whether each is covered."""
    runs = _runs(points, covered)
    if len(runs) == 1 and not runs[0][1]:
        return _fitted([marks_along(runs[0][0], True, sheet.step, sheet.blur)[:-1]], sheet)
    if not is_hole and (circle := _covered_circle(points, covered, rank, sheet)) is not None:
        return circle
    shown = [None if is_covered else _shown_marks(run, sheet) for run, is_covered in runs]
    straight, curved = [], []
    for index, ((run, _), marks) in enumerate(zip(runs, shown, strict=True)):
        beside = shown[index - 1], shown[(index + 1) % len(runs)]
        ways = _hidden_marks(run, *beside, rank, sheet) if marks is None else (marks, marks)
        straight.append(ways[0])
        curved.append(ways[1])
    fits = [_fitted(straight, sheet)]
    if any(a is not b for a, b in zip(straight, curved, strict=True)):
        fits.append(_fitted(curved, sheet))
    return min(fits, key=lambda vertices: len(vertices) if len(vertices) > 2 else math.inf)


def _runs(points: Array, covered: Array) -> list[tuple[Array, bool]]:
    """Runs that are shown and hidden by turns. A lone one repeats its first point."""
    for state in (True, False):
        starts = np.flatnonzero(covered != np.roll(covered, 1))
        lengths = np.diff(starts, append=starts[:1] + len(covered))
        short = (lengths < SHORTEST_RUN) & (covered[starts] == state)
        for start, length in zip(starts[short], lengths[short], strict=True):
            covered[np.arange(start, start + length) % len(covered)] = not state
    starts = np.flatnonzero(covered != np.roll(covered, 1))
    if not len(starts):
        return [(np.concatenate([points, points[:1]]), bool(covered[0]))]
    ends = [*starts[1:], starts[0] + len(points)]
    return [(points[np.arange(a, b) % len(points)], bool(covered[a])) for a, b in zip(starts, ends, strict=True)]


def _shown_marks(run: Array, sheet: Sheet) -> Array:
    """The points at the very ends are disturbed by the third colour there, so the ends continue those before them."""
    trimmed = min(int(sheet.step), (len(run) - 2) // 3)
    marks = marks_along(run[trimmed : len(run) - trimmed], False, sheet.step, sheet.blur)
    for end, inner in ((0, min(2, len(marks) - 1)), (-1, -min(3, len(marks)))):
        direction = marks[end, :2] - marks[inner, :2]
        marks[end, :2] += direction / (math.hypot(*direction) + 1e-9) * (0.8 * trimmed + 0.6)
        marks[end, ROLE] = MUST_TURN
    return marks


def _hidden_marks(
    run: Array, before: Array | None, after: Array | None, rank: int, sheet: Sheet
) -> tuple[Array, Array]:
    """Marks along chords and, if those are many, along a curve just under the cover."""
    margin = hidden.MARGIN + float(np.median(run[:, ALLOWED])) / 2  # the shape above may fall a little short
    if before is not None and after is not None:
        run = np.concatenate([before[-1:, :3], run, after[:1, :3]])
    deep = hidden.inset(run, sheet.cover, rank, hidden.DEEPEST * max(sheet.cover.shape))
    shallow = hidden.inset(run, sheet.cover, rank, 1.5 * margin)
    if before is None and len(run) > 12:  # a hole whose whole edge is covered has no ends to keep in place
        deep, shallow = (np.concatenate([way[3:-3], way[3:4]]) for way in (deep, shallow))
    straight = hidden.chords(deep, sheet.cover, rank, margin)
    if before is None:
        straight = np.concatenate([[[*deep[0, :2], hidden.MARGIN, MUST_TURN]], straight])
    elif len(straight) < FEW_CHORDS:
        return straight, straight
    shallow[:, ALLOWED] = np.maximum(0.7 * shallow[:, ALLOWED], sheet.tolerance)
    curved = marks_along(shallow, before is None, sheet.step, sheet.blur)
    return straight, curved[:-1] if before is None else curved[1:-1]


def _covered_circle(points: Array, covered: Array, rank: int, sheet: Sheet) -> Array | None:
    """The whole circle, if what shows of the contour is most of one and the rest of that would be hidden."""
    shown = points[~covered]
    if len(shown) < 12 * sheet.step:
        return None
    x, y, radius = best_circle(shown, np.ones(len(shown)))
    off = np.hypot(points[:, 0] - x, points[:, 1] - y) - radius
    fits = len(shown) > 3 * radius and np.abs(off[~covered] / shown[:, ALLOWED]).mean() < 0.35 and off.max() < 1
    if fits and hidden.disc_is_covered(x, y, radius, sheet.cover, rank):
        return circle_vertices(x / sheet.unit, y / sheet.unit, radius / sheet.unit, True)
    return None


def _fitted(parts: list[Array], sheet: Sheet) -> Array:
    marks = np.concatenate(parts)
    marks[:, :ROLE] /= sheet.unit
    return fit_marks(marks, sheet.tolerance / sheet.unit, sheet.system)
