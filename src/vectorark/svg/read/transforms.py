"""Transform lists, in the attribute's syntax and in CSS's."""

import math
import re
from functools import lru_cache

from vectorark.kernels import Array
from vectorark.rejection import Reason, Rejected
from vectorark.svg import affine
from vectorark.svg.geometry.bounds import Box
from vectorark.svg.read.lengths import DEGREES, FONT_SIZE, Quantity, is_length, parse_length, parse_quantities, resolve

_FUNCTION = re.compile(r"[\s,]*([a-zA-Z0-9]+)\s*\(([^()]*)\)[\s,]*")
_SIDES = {"left": "0%", "top": "0%", "center": "50%", "right": "100%", "bottom": "100%"}


@lru_cache(maxsize=4096)
def parse_transform(text: str, width: float = 0, height: float = 0) -> Array | None:
    """The matrix, or None if the list is invalid. Percentages are of `width` and `height`."""
    if text.strip() in ("", "none"):
        return affine.IDENTITY
    matrices, position = [], 0
    while position < len(text):
        if not (match := _FUNCTION.match(text, position)):
            parse_quantities(text)  # names arithmetic, which nests brackets
            return None
        matrix = _matrix(match[1].lower(), parse_quantities(match[2]) or (), width, height)
        if matrix is None:
            return None
        matrices.append(matrix)
        position = match.end()
    return affine.compose(*matrices)


def _matrix(name: str, arguments: tuple[Quantity, ...], width: float, height: float) -> Array | None:
    if name in ("matrix3d", "rotate3d", "rotatex", "rotatey", "perspective"):
        raise Rejected(Reason.UNSUPPORTED_STYLE, f"the transform {name}() leaves the plane")
    if name.startswith(("rotate", "skew")):
        values = [number * DEGREES.get(unit, math.nan) for number, unit in arguments]
    else:
        wholes = {"translate": (width, height), "translatex": (width,), "translatey": (height,)}.get(name, ()) + (
            1,
        ) * 7
        values = [
            resolve(q, whole, FONT_SIZE) if is_length(q) else math.nan
            for q, whole in zip(arguments, wholes, strict=False)
        ]
    if any(map(math.isnan, values)):
        return None
    match name, values:
        case "matrix", [_, _, _, _, _, _]:
            return affine.matrix(*values)
        case ("translate", [x, y]) | ("translate3d", [x, y, _]):
            return affine.translation(x, y)
        case "translate" | "translatex" | "translatey" | "translatez", [d]:
            return affine.translation(d * (name in ("translate", "translatex")), d * (name == "translatey"))
        case ("scale", [x, y]) | ("scale3d", [x, y, _]):
            return affine.matrix(x, 0, 0, y, 0, 0)
        case "scale" | "scalex" | "scaley", [k]:
            return affine.matrix(1 if name == "scaley" else k, 0, 0, 1 if name == "scalex" else k, 0, 0)
        case "rotate" | "rotatez", [angle]:
            return affine.rotation(angle)
        case "rotate", [angle, x, y]:
            return about(affine.rotation(angle), x, y)
        case "skew" | "skewx" | "skewy", [_] | [_, _]:
            x, y = (0, values[0]) if name == "skewy" else (*values, 0)[:2]
            return affine.matrix(1, math.tan(math.radians(y)), math.tan(math.radians(x)), 1, 0, 0)
    return None


def about(matrix: Array, x: float, y: float) -> Array:
    return affine.compose(affine.translation(x, y), matrix, affine.translation(-x, -y))


def transform_in(box: Box, transform: str, origin: str) -> Array:
    """A transform about its `transform-origin`, with percentages and keywords taken from the reference box."""
    width, height = box[2] - box[0], box[3] - box[1]
    matrix = parse_transform(transform, width, height)
    if matrix is None:
        return affine.IDENTITY
    words = [*origin.lower().split(), "center", "center"][:2]
    if words[0] in ("top", "bottom") or words[1] in ("left", "right"):
        words.reverse()
    x, y = (parse_length(_SIDES.get(word, word)) for word in words)
    if x is None or y is None:
        return about(matrix, box[0], box[1])
    return about(matrix, box[0] + resolve(x, width, FONT_SIZE), box[1] + resolve(y, height, FONT_SIZE))


def spell_matrix(matrix: Array) -> str:
    return f"matrix({' '.join(map(repr, affine.entries(matrix)))})"
