"""Check SVG against the normal form in docs/formats.md."""

import re
from itertools import pairwise

import numpy as np

from vectorark.rejection import Rejected
from vectorark.svg.drawing import CAPS, FRAME, JOINS, PADDING, PAINT, Drawing, concatenate
from vectorark.svg.frame import to_frame
from vectorark.svg.geometry.bounds import ink_boxes, union
from vectorark.svg.geometry.cubic import contour_area
from vectorark.svg.geometry.winding import KEEP, NEGLIGIBLE, judge
from vectorark.svg.read.scene import read_scene

_NUMBER = r"-?[0-9]+(?:\.[0-9]+)?(?:e[+-][0-9]+)?"
_POINT = f"{_NUMBER} {_NUMBER}"
_ROOT = re.compile(
    rf'<svg xmlns="http://www\.w3\.org/2000/svg" width="{_NUMBER}" height="{_NUMBER}" viewBox="{_POINT} {_POINT}">'
)
_PATH = re.compile(
    rf'<path d="(?:M{_POINT}(?:L{_POINT}|C{_POINT} {_POINT} {_POINT})++Z?)++"'
    rf' fill="(?:none"(?= stroke)|#[0-9a-f]{{6}}"(?: fill-opacity="{_NUMBER}")?)'
    rf'(?: stroke="#[0-9a-f]{{6}}"(?: stroke-opacity="{_NUMBER}")? stroke-width="{_NUMBER}"'
    rf'(?: stroke-linecap="(?:{"|".join(CAPS)})")?'
    rf'(?: stroke-linejoin="(?:{"|".join(JOINS)})"| stroke-miterlimit="{_NUMBER}")?)?/>'
)


def validate_normal_form(svg: str, in_frame: bool = False) -> list[str]:
    """The rules that the SVG breaks. With `in_frame`, its ink must also be fitted to the 128 frame."""
    root, *paths, end = [*svg.splitlines(), "", ""][: max(len(svg.splitlines()), 2)]
    problems = [] if _ROOT.fullmatch(root) and end == "</svg>" else ["the root is not a bare <svg> on lines of its own"]
    problems += [f"line {n}: not a plain path" for n, path in enumerate(paths, 2) if not _PATH.fullmatch(path)]
    if problems or not paths:
        return problems or ["there is no path"]
    try:
        scene = read_scene(svg.encode())
    except Rejected as rejection:
        return [str(rejection)]
    if len(scene.layers) != len(paths):
        return ["a path paints nothing"]
    paints = np.array([layer.paint() for layer in scene.layers], PAINT)
    drawing = Drawing(concatenate([layer.geometry for layer in scene.layers]), paints)
    framing = to_frame(union(ink_boxes(drawing.geometry, paints)))
    geometry = drawing.geometry.transformed(framing)
    if in_frame and (
        scene.page.view_box != (0, 0, FRAME, FRAME) or abs(geometry.segments - drawing.geometry.segments).max() > 0.1
    ):
        problems.append(f"the ink is not centred in the frame with {PADDING:g} units of padding")
    verdicts, tangled = judge(geometry, paints, np.zeros(len(paints), bool))
    areas = np.array([contour_area(geometry.segments, *ends) for ends in pairwise(geometry.contour_starts)])
    misdrawn = (verdicts != KEEP) & (abs(areas) > NEGLIGIBLE)
    for shape in range(len(paints)):
        contours = slice(*geometry.shape_starts[shape : shape + 2])
        if tangled[shape] or misdrawn[contours].any():
            problems.append(f"line {shape + 2}: the fill is not wound once, clockwise")
        if not paints["stroke"][shape, 3] and not geometry.closed[contours].all():
            problems.append(f"line {shape + 2}: a fill with no stroke has an open contour")
    return problems
