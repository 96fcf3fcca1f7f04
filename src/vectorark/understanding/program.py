"""Answer a SHAPES query from an SVG's elements, with no model and no picture: how much does the code hold?"""

import cv2
import numpy as np

from vectorark.kernels import Array
from vectorark.model.readable.shapes_data import GRID, Query
from vectorark.svg.geometry.flatten import flatten
from vectorark.svg.layers import Layer
from vectorark.svg.read.scene import read_scene
from vectorark.tables.errors import BuildError

Cell = tuple[int, int]  # column and row
Board = dict[Cell, tuple[str, str]]  # each shape's colour and kind

_COLOURS = ("red", "green", "blue")
_KINDS = ("triangle", "circle", "square")
_STEPS = {"above": (0, -1), "below": (0, 1), "left_of": (-1, 0), "right_of": (1, 0)}
_LEAST_CHROMA = 0.3  # paler fills are the page, or a tracer's halo
_WIDEST = 1.25  # cells
_LEAST_LEAN = 0.06  # of a triangle; a sharp one has 1/6
_LEAST_FILL = 0.85  # of its box, by a square; a circle has 0.785


def board_of(svg: str) -> Board:
    """In each cell, the filled element with the most colour. Raises Rejected."""
    scene, candidates = read_scene(svg.encode()), []
    left, top, width, height = scene.page.view_box
    for layer in scene.layers:
        rgb = np.array(layer.fill[:3] if layer.fill else (0, 0, 0))
        chroma = np.ptp(rgb) / 255 * layer.alpha
        if chroma < _LEAST_CHROMA or not len(layer.geometry.segments):
            continue
        outline = _outline(layer)
        area, corners = cv2.contourArea(outline), (outline - (left, top)) * GRID / (width, height)
        centre = (corners.min(axis=0) + corners.max(axis=0)) / 2
        if area and np.ptp(corners, axis=0).max() <= _WIDEST and centre.min() >= 0 and centre.max() < GRID:
            cell = int(centre[0]), int(centre[1])
            candidates.append((area * chroma, cell, (_COLOURS[rgb.argmax()], _kind(outline))))
    return {cell: shape for _, cell, shape in sorted(candidates)}


def answer(query: Query, board: Board) -> bool:
    match query:
        case ("is", subject, predicate):
            return bool(_cells(subject, board) & _cells(predicate, board))
    raise BuildError(f"{query!r:.200} is not a SHAPES query")


def _cells(query: Query, board: Board) -> set[Cell]:
    """A relation is one step, and may pass through an empty cell but not leave the grid."""
    match query:
        case str() if query in (*_COLOURS, *_KINDS):
            return {cell for cell, shape in board.items() if query in shape}
        case (str(relation), inner) if relation in _STEPS:
            across, down = _STEPS[relation]
            moved = ((column + across, row + down) for column, row in _cells(inner, board))
            return {cell for cell in moved if min(cell) >= 0 and max(cell) < GRID}
    raise BuildError(f"{query!r:.200} is not a SHAPES colour, kind or relation")


def _outline(layer: Layer) -> Array:
    """Its largest contour."""
    points, starts = flatten(layer.geometry, 0.05)
    return max(np.split(points.astype(np.float32), starts[1:-1]), key=cv2.contourArea)


def _kind(outline: Array) -> str:
    """A tracer rounds corners, so a triangle is told by its weight lying off the middle of its box."""
    moments = cv2.moments((outline - outline.min(axis=0)) / np.ptp(outline, axis=0))
    if np.hypot(moments["m10"] / moments["m00"] - 0.5, moments["m01"] / moments["m00"] - 0.5) > _LEAST_LEAN:
        return "triangle"
    return "square" if moments["m00"] > _LEAST_FILL else "circle"
