"""Read any of the three texts that a model can write. This needs no torch."""

import re

import numpy as np

from vectorark.model.params import Target
from vectorark.polygon.polygonise import polygonise
from vectorark.polygon.polygons import Polygons
from vectorark.polygon.text import parse_polygons
from vectorark.rejection import Rejected
from vectorark.svg import affine
from vectorark.svg.drawing import FRAME, PAINT, ROUND, Drawing, concatenate
from vectorark.svg.normalise import normalise
from vectorark.svg.read.pathdata import parse_path

_NUMBER = r"-?[0-9]{1,3}(?:\.[0-9]+)?+"
_POINT = f"{_NUMBER} {_NUMBER}"
_CUBIC = f"{_POINT} {_POINT} {_POINT}"
# As in SVG, a letter may be left out where a command repeats, or where a line follows a move.
_PATH = rf"(?:M{_POINT}(?:[L ]{_POINT}|C{_CUBIC}(?: {_CUBIC})*+(?! ))++Z?)++"
_COMMANDS = re.compile(rf"{_PATH}(?:\n{_PATH})*+")


def read_target(text: str, target: Target) -> Polygons:
    """A model's text as polygons in the frame. Raises ValueError, naming the cause, if it is malformed.

    Commands and SVG are fitted as the build fits a drawing, so that one recovery paints all three.
    """
    if target == "polygons":
        return parse_polygons(text)
    try:
        return parse_polygons(polygonise(_from_commands(text) if target == "commands" else _from_svg(text)).text)
    except Rejected as refusal:
        raise ValueError(f"not a drawing: {refusal}") from None


def _from_commands(text: str) -> Drawing:
    """The text has no paint. A path with an open contour is fitted as a stroke, and any other as a fill."""
    if not _COMMANDS.fullmatch(text := text.strip()):
        raise ValueError("not SVG commands: each line must be a path of absolute M, L, C and Z")
    shapes = list(map(parse_path, text.split("\n")))
    filled = np.array([shape.closed.all() for shape in shapes])
    paints = np.zeros(len(shapes), PAINT)
    paints["fill"][:, 3], paints["stroke"][:, 3], paints["width"] = 255 * filled, 255 * ~filled, ~filled
    paints["cap"] = paints["join"] = ROUND
    return Drawing(concatenate(shapes), paints)


def _from_svg(text: str) -> Drawing:
    """The reader frames a drawing by its ink. Here the view box is the frame, so that a misplaced shape stays so."""
    drawing = normalise(text.encode())
    x, y, width, height = drawing.page.view_box
    scale = FRAME / max(width, height)
    return drawing.transformed(affine.compose(affine.scaling(scale, -scale * x, -scale * y), drawing.page.from_frame))
