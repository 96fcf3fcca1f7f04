"""Rounded polygons as the lines and arcs that they stand for."""

import math

import numpy as np

from vectorark.kernels import Array, inner, kernel
from vectorark.polygon.polygons import Polygons, X, Y, after, before, edge, reach
from vectorark.svg import affine
from vectorark.svg.digits import MAX_NUMBER_BYTES, SPACE, put_byte
from vectorark.svg.drawing import FRAME_PAGE, Geometry, Page
from vectorark.svg.geometry.cubic import norm, put_arc, put_line, turn_between
from vectorark.svg.write import CLOSE, LINE, MOVE, NEWLINE, decimals_on, put_point, write_paths

ARC = ord("A")
# The columns of a primitive: its ends, the angle that it turns through (0 for a line), and its radius.
X0, Y0, X1, Y1, TURN, RADIUS = range(6)
SHORTEST_COUNTED = 0.5  # a shorter line beside an arc is only the slack that rounding leaves


def to_geometry(polygons: Polygons) -> Geometry:
    segments, contour_starts = _cubics(*_primitives(polygons))
    return Geometry(segments, contour_starts, polygons.closed, polygons.shape_starts)


def count_primitives(polygons: Polygons) -> int:
    """How many lines and arcs are drawn."""
    return int(_count(*_primitives(polygons)))


def write_rounded(polygons: Polygons, paints: Array, page: Page = FRAME_PAGE) -> str:
    """A painted SVG whose path data uses M, L, A and Z only."""
    vertices = polygons.vertices * affine.scale_of(page.from_frame)
    a, b, c, d, e, f = affine.entries(page.from_frame)
    x, y = polygons.vertices[:, X], polygons.vertices[:, Y]
    vertices[:, X], vertices[:, Y] = a * x + c * y + e, b * x + d * y + f
    data = _path_data(*_primitives(polygons._replace(vertices=vertices)), polygons, decimals_on(page))
    return write_paths(data.tobytes().decode().splitlines(), paints, page)


@inner
def _put(out: Array, n: int, x0: float, y0: float, x1: float, y1: float, turn: float, radius: float) -> int:
    out[n, X0], out[n, Y0], out[n, X1], out[n, Y1], out[n, TURN], out[n, RADIUS] = x0, y0, x1, y1, turn, radius
    return n + 1


@kernel
def _primitives(polygons: Polygons) -> tuple[Array, Array]:
    """Each contour's lines and arcs, from the end of its first vertex's arc. An arc's radius is d / tan(turn / 2)."""
    out, starts = np.empty((2 * len(polygons.vertices), 6)), np.zeros(len(polygons.closed) + 1, np.int64)
    n = 0
    for contour in range(len(polygons.closed)):
        v = polygons.vertices[polygons.contour_starts[contour] : polygons.contour_starts[contour + 1]]
        k = 0
        ux, uy, length = edge(v, k, after(k, len(v)))
        x, y = v[0, X] + ux * reach(v, k), v[0, Y] + uy * reach(v, k)
        for _ in range(len(v) if polygons.closed[contour] else len(v) - 1):
            k = after(k, len(v))
            d, (wx, wy, next_length) = reach(v, k), edge(v, k, after(k, len(v)))
            if length - d - reach(v, before(k, len(v))) > 1e-6 * length:
                n = _put(out, n, x, y, v[k, X] - ux * d, v[k, Y] - uy * d, 0.0, 0.0)
                x, y = out[n - 1, X1], out[n - 1, Y1]
            if d > 0:
                turn = turn_between(ux, uy, wx, wy)
                turn = turn if 1e-6 < abs(turn) < math.pi - 1e-6 else 0.0
                radius = d / math.tan(abs(turn) / 2) if turn else 0.0
                n = _put(out, n, x, y, v[k, X] + wx * d, v[k, Y] + wy * d, turn, radius)
                x, y = out[n - 1, X1], out[n - 1, Y1]
            ux, uy, length = wx, wy, next_length
        if n == starts[contour]:
            n = _put(out, n, x, y, x, y, 0.0, 0.0)
        if polygons.closed[contour]:
            out[n - 1, X1], out[n - 1, Y1] = out[starts[contour], X0], out[starts[contour], Y0]
        starts[contour + 1] = n
    return out[:n], starts


@kernel
def _count(p: Array, starts: Array) -> int:
    count = 0
    for contour in range(len(starts) - 1):
        first, size = starts[contour], starts[contour + 1] - starts[contour]
        for k in range(size):
            i, beside_arc = first + k, p[first + before(k, size), TURN] != 0 or p[first + after(k, size), TURN] != 0
            count += (
                p[i, TURN] != 0 or not beside_arc or norm(p[i, X1] - p[i, X0], p[i, Y1] - p[i, Y0]) >= SHORTEST_COUNTED
            )
    return count


@kernel
def _cubics(p: Array, starts: Array) -> tuple[Array, Array]:
    s, contour_starts, n = np.empty((4 * len(p), 4, 2)), np.zeros(len(starts), np.int64), 0
    for contour in range(len(starts) - 1):
        for i in range(starts[contour], starts[contour + 1]):
            x, y, turn = p[i, X1] - p[i, X0], p[i, Y1] - p[i, Y0], p[i, TURN]
            if turn == 0 or norm(x, y) == 0:
                n = put_line(s, n, p[i, X0], p[i, Y0], p[i, X1], p[i, Y1])
                continue
            cos, sin, scale, side = (
                math.cos(turn / 2),
                math.sin(turn / 2),
                p[i, RADIUS] / norm(x, y),
                math.copysign(1.0, turn),
            )
            tx, ty = (x * cos + y * sin) * scale, (y * cos - x * sin) * scale  # the first tangent, a radius long
            ends = (p[i, X0], p[i, Y0]), (p[i, X1], p[i, Y1])
            n = put_arc(s, n, ends[0], ends[1], (ty * side, -tx * side), (tx, ty), abs(turn), math.pi / 4)
        contour_starts[contour + 1] = n
    return s[:n], contour_starts


@kernel
def _path_data(p: Array, starts: Array, polygons: Polygons, decimals: int) -> Array:
    text, n = np.empty((len(p) + len(starts)) * 6 * (MAX_NUMBER_BYTES + decimals), np.uint8), 0
    for shape in range(len(polygons.shape_starts) - 1):
        for contour in range(polygons.shape_starts[shape], polygons.shape_starts[shape + 1]):
            n = put_point(text, n, MOVE, p[starts[contour], X0], p[starts[contour], Y0], decimals)
            for i in range(starts[contour], starts[contour + 1]):
                if p[i, TURN]:
                    n = put_point(text, n, ARC, p[i, RADIUS], p[i, RADIUS], decimals)
                    n = put_point(text, n, SPACE, 0.0, 0.0, decimals)
                    n = put_byte(text, put_byte(text, n, SPACE), ord("0") + (p[i, TURN] > 0))
                    n = put_point(text, n, SPACE, p[i, X1], p[i, Y1], decimals)
                elif i + 1 < starts[contour + 1] or not polygons.closed[contour]:
                    n = put_point(text, n, LINE, p[i, X1], p[i, Y1], decimals)
            if polygons.closed[contour]:
                n = put_byte(text, n, CLOSE)
        n = put_byte(text, n, NEWLINE)
    return text[:n]
