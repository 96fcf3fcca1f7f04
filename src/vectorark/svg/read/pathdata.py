"""Path data into cubics. As in a browser, data with an error is drawn up to the error."""

import math

import numpy as np

from vectorark.kernels import Array, inner, kernel
from vectorark.rejection import Reason, Rejected
from vectorark.svg.digits import LOWER_CASE, ZERO, read_number, skip_separators
from vectorark.svg.drawing import Geometry
from vectorark.svg.geometry.cubic import copy_cubic, norm, put_arc, put_cubic, put_line
from vectorark.svg.read.limits import MAX_COORDINATE, MAX_SEGMENTS

MOVE, LINE, HORIZONTAL, VERTICAL, CUBIC, SMOOTH_CUBIC, QUADRATIC, SMOOTH_QUADRATIC, ARC, CLOSE = b"mlhvcsqtaz"
ARGUMENTS = np.full(256, -1)
ARGUMENTS[list(b"mlhvcsqtaz")] = 2, 2, 1, 1, 6, 4, 4, 2, 7, 0

# What is noted about a segment.
STARTS_CONTOUR, CLOSES_CONTOUR, ENDS_COMMAND = 1, 2, 4


def parse_path(data: str) -> Geometry:
    return parse_with_vertices(data)[0]


def parse_with_vertices(data: str) -> tuple[Geometry, Array]:
    """One shape, and for each segment whether its end is a vertex of the path or lies within one of its arcs."""
    text = np.frombuffer(data.encode(), np.uint8)
    room = min(len(text) // 4 + 8, MAX_SEGMENTS)
    count, largest, *arrays, vertices = _parse(text, room)
    if count > MAX_SEGMENTS:
        raise Rejected(Reason.TOO_COMPLEX, f"a path has more than {MAX_SEGMENTS:,} segments")
    if largest > MAX_COORDINATE:
        raise Rejected(Reason.BAD_GEOMETRY, f"a path has a number above {MAX_COORDINATE:g}")
    if count > room:
        _, _, *arrays, vertices = _parse(text, count)
    return Geometry(*arrays), vertices


@inner
def _read_arguments(text: Array, i: int, command: int, values: Array) -> int:
    """Read one command's numbers, and return the place after them or -1. An arc's two flags are single digits."""
    for k in range(ARGUMENTS[command]):
        i = skip_separators(text, i)
        if command == ARC and 3 <= k <= 4:
            if i == len(text) or not ZERO <= text[i] <= ZERO + 1:
                return -1
            values[k], i = text[i] - ZERO, i + 1
        else:
            values[k], i = read_number(text, i)
            if math.isnan(values[k]):
                return -1
    return i


@inner
def _put_elliptical_arc(s: Array, n: int, x0: float, y0: float, x1: float, y1: float, values: Array) -> int:
    """SVG's endpoint form, solved on the unit circle, where the half chord h gives the sweep 2·asin |h|."""
    rx, ry, large, direction = abs(values[0]), abs(values[1]), values[3] != 0, 2 * values[4] - 1
    if rx < 1e-12 or ry < 1e-12:
        return put_line(s, n, x0, y0, x1, y1)
    cos, sin = math.cos(math.radians(values[2])), math.sin(math.radians(values[2]))
    hx, hy = (cos * (x0 - x1) + sin * (y0 - y1)) / 2 / rx, (cos * (y0 - y1) - sin * (x0 - x1)) / 2 / ry
    half = norm(hx, hy)
    if half < 1e-9 and not large:
        return put_line(s, n, x0, y0, x1, y1)
    if half > 1:
        rx, ry, hx, hy, half = rx * half, ry * half, hx / half, hy / half, 1.0
    rise = math.sqrt(1 - half * half) / half * (-direction if large else direction)
    ux, uy = hx - rise * hy, hy + rise * hx
    vx, vy = -uy * direction, ux * direction
    ax, ay = cos * rx * ux - sin * ry * uy, sin * rx * ux + cos * ry * uy
    bx, by = cos * rx * vx - sin * ry * vy, sin * rx * vx + cos * ry * vy
    sweep = 2 * (math.pi - math.asin(half)) if large else 2 * math.asin(half)
    return put_arc(s, n, (x0, y0), (x1, y1), (ax, ay), (bx, by), sweep, math.pi / 2)


@kernel
def _draw(text: Array, s: Array, notes: Array) -> tuple[int, float]:
    """Run the commands, and return the number of segments and the largest number read."""
    v, n, largest = np.zeros(7), 0, 0.0
    x = y = start_x = start_y = handle_x = handle_y = 0.0
    i, command, previous, relative, fresh = skip_separators(text, 0), 0, 0, False, True
    while i < len(text) and n <= MAX_SEGMENTS:
        if ARGUMENTS[text[i] | LOWER_CASE] >= 0:
            command, relative, i = text[i] | LOWER_CASE, text[i] & LOWER_CASE != 0, i + 1
        elif command == CLOSE:
            break
        elif command == MOVE:
            command = LINE
        if previous == 0 and command != MOVE:
            break
        i, count, first = _read_arguments(text, i, command, v), ARGUMENTS[command], n
        if i < 0:
            break
        for k in range(count):
            largest = max(largest, abs(v[k]))
        if largest > MAX_COORDINATE:
            break
        ox, oy = (x, y) if relative else (0.0, 0.0)
        if command == CLOSE:
            end_x, end_y = start_x, start_y
        elif count == 1:
            end_x, end_y = (ox + v[0], y) if command == HORIZONTAL else (x, oy + v[0])
        else:
            end_x, end_y = ox + v[count - 2], oy + v[count - 1]
        moves = abs(end_x - x) + abs(end_y - y) > 1e-12 * (abs(x) + abs(y))

        ax, ay = ox + v[0], oy + v[1]
        if command == SMOOTH_CUBIC:
            ax, ay = (2 * x - handle_x, 2 * y - handle_y) if previous in (CUBIC, SMOOTH_CUBIC) else (x, y)
        elif command == SMOOTH_QUADRATIC:
            ax, ay = (2 * x - handle_x, 2 * y - handle_y) if previous in (QUADRATIC, SMOOTH_QUADRATIC) else (x, y)

        if command == MOVE:
            start_x, start_y, fresh = end_x, end_y, True
        elif command in (CUBIC, SMOOTH_CUBIC):
            handle_x, handle_y = ox + v[count - 4], oy + v[count - 3]
            n = put_cubic(s, n, x, y, ax, ay, handle_x, handle_y, end_x, end_y)
        elif command in (QUADRATIC, SMOOTH_QUADRATIC):
            handle_x, handle_y = ax, ay
            bx, by = end_x + (ax - end_x) * 2 / 3, end_y + (ay - end_y) * 2 / 3
            n = put_cubic(s, n, x, y, x + (ax - x) * 2 / 3, y + (ay - y) * 2 / 3, bx, by, end_x, end_y)
        elif command == ARC and moves:
            n = _put_elliptical_arc(s, n, x, y, end_x, end_y, v)
        elif command != CLOSE or moves or (fresh and previous != CLOSE):
            n = put_line(s, n, x, y, end_x, end_y)
        elif n <= len(s) and previous != CLOSE:
            s[n - 1, 3, 0], s[n - 1, 3, 1] = end_x, end_y

        if 0 < n <= len(s) and command != MOVE:
            if fresh and n > first:
                notes[first] |= STARTS_CONTOUR
            notes[n - 1] |= ENDS_COMMAND | (CLOSES_CONTOUR if command == CLOSE else 0)
        fresh = command in (MOVE, CLOSE)
        x, y, previous, i = end_x, end_y, command, skip_separators(text, i)
    return n, largest


@kernel
def _parse(text: Array, room: int) -> tuple[int, float, Array, Array, Array, Array, Array]:
    """Draw, then gather contours. Segments of no length go, except the one that makes a contour a dot."""
    s, notes = np.empty((room, 4, 2)), np.zeros(room, np.uint8)
    count, largest = _draw(text, s, notes)
    starts, closed, vertices = np.zeros(room + 1, np.int64), np.zeros(room, np.bool_), np.empty(room, np.bool_)
    n, contours, drawn = 0, 0, count if count <= room else 0
    for i in range(drawn):
        size = 0.0
        for k in range(1, 4):
            size += abs(s[i, k, 0] - s[i, 0, 0]) + abs(s[i, k, 1] - s[i, 0, 1])
        is_last = i + 1 == drawn or notes[i + 1] & STARTS_CONTOUR != 0
        if size > 0 or (is_last and n == starts[contours]):
            vertices[n] = notes[i] & ENDS_COMMAND != 0
            n = copy_cubic(s, i, s, n, False)
        if is_last:
            closed[contours] = notes[i] & CLOSES_CONTOUR != 0 and (size > 0 or n > starts[contours] + 1)
            contours += 1
            starts[contours] = n
    shape_starts = np.zeros(2, np.int64)
    shape_starts[1] = contours
    return count, largest, s[:n], starts[: contours + 1], closed[:contours], shape_starts, vertices[:n]
