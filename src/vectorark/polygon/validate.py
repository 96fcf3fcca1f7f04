"""Check polygon text against its specification in docs/formats.md."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from vectorark.kernels import Array
from vectorark.polygon.polygons import MAX_TURN, SHARP, D, X, Y
from vectorark.polygon.text import parse_polygons, write_polygons


def validate_polygons(text: str) -> list[str]:
    """The rules that the text breaks; none if it is well formed and canonical."""
    try:
        polygons = parse_polygons(text, mend=False)
    except ValueError as error:
        return [str(error)]
    problems = []
    if write_polygons(polygons) != text.removesuffix("\n"):
        problems.append("numbers have at most two decimals and no needless zeros, and there is no other white space")
    contours = np.split(polygons.vertices, polygons.contour_starts[1:-1])
    for line, (first, last) in enumerate(pairwise(polygons.shape_starts), 1):
        starts = [(contour[0, Y], contour[0, X]) for contour in contours[first:last]]
        found = [] if starts == sorted(starts) else ["contours are not in the order of their first vertices"]
        found += [problem for c in range(first, last) for problem in _problems(contours[c], polygons.closed[c])]
        problems += [f"line {line}: {problem}" for problem in dict.fromkeys(found)]
    return problems


def _problems(v: Array, closed: bool) -> Iterator[str]:
    ahead = np.roll(v[:, :D], -1, axis=0) - v[:, :D]
    ahead = ahead[:, X] + 1j * ahead[:, Y]
    reach, turns = np.maximum(v[:, D], 0), abs(np.angle(ahead * np.roll(ahead, 1).conj()))
    edges, inner = (slice(None), slice(None)) if closed else (slice(-1), slice(1, -1))
    if closed and np.lexsort((v[:, X], v[:, Y]))[0] != 0:
        yield "a closed contour does not start at its top vertex"
    if not closed and (v[0, D], v[-1, D]) != (SHARP, SHARP):
        yield "an open contour has a round end"
    if (v[:, D] == 0).any():
        yield "a sharp vertex is written with 0, not -1"
    if (ahead[edges] == 0).any():
        yield "a vertex is repeated"
    elif (turns[inner] < 1e-9).any():
        yield "a vertex lies on the straight line between its neighbours"
    if (reach + np.roll(reach, -1) > abs(ahead) + 1e-6)[edges].any():
        yield "an edge is too short for the arcs at its ends"
    if ((reach > 0) & (turns >= MAX_TURN))[inner].any():
        yield f"an arc spans {math.degrees(MAX_TURN):.0f}° or more"
