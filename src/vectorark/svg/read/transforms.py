"""Transform lists, in the attribute's syntax and in CSS's."""

import math
import re
from functools import lru_cache
from itertools import chain, repeat

from vectorark.kernels import Array
from vectorark.rejection import Reason, Rejected
from vectorark.svg import affine
from vectorark.svg.geometry.bounds import Box
from vectorark.svg.read.lengths import DEGREES, FONT_SIZE, Quantity, is_length, parse_length, parse_quantities, resolve
from vectorark.svg.read.limits import MAX_LIST, Budget

_FUNCTION = re.compile(r"[\s,]{0,99}+([a-zA-Z0-9]{1,16}+)\s*+\(([^()]*+)\)[\s,]*+")
INDIVIDUAL = "translate", "rotate", "scale"  # CSS properties of their own, which apply in this order
_ATTRIBUTE = re.compile(r"(?:[\s,]*+(?:matrix|translate|scale|rotate|skewX|skewY)\s*+\([-+0-9.eE,\s]*+\))*+\s*")
_SIDES = {"left": "0%", "top": "0%", "center": "50%", "right": "100%", "bottom": "100%"}


@lru_cache(maxsize=4096)
def parse_transform(text: str, width: float = 0, height: float = 0, font_size: float = FONT_SIZE) -> Array | None:
    """The matrix, or None if the list is invalid. Percentages are of `width` and `height`."""
    Budget(MAX_LIST, "characters in a list of transforms").spend(len(text))
    if text.strip() in ("", "none"):
        return affine.IDENTITY
    matrices, position = [], 0
    while position < len(text):
        if not (match := _FUNCTION.match(text, position)):
            return None
        matrix = _matrix(match[1].lower(), parse_quantities(match[2]) or (), width, height, font_size)
        if matrix is None:
            return None
        matrices.append(matrix)
        position = match.end()
    return affine.compose(*matrices)


@lru_cache(maxsize=4096)
def is_attribute_syntax(text: str) -> bool:
    """An attribute takes no units and none of CSS's other functions. Browsers ignore one that has them."""
    return bool(_ATTRIBUTE.fullmatch(text)) and parse_transform(text) is not None


def is_css_syntax(text: str) -> bool:
    """CSS wants commas between arguments, and a unit on every length and angle but 0."""
    for name, arguments in _FUNCTION.findall(text.lower()):
        quantities = parse_quantities(arguments) or ()
        bare = any(number and not unit for number, unit in quantities)
        if len(quantities) > arguments.count(",") + 1 or (bare and name.startswith(("translate", "rotate", "skew"))):
            return name == "rotate3d"
    return True


def as_function(name: str, value: str) -> str:
    """One of the INDIVIDUAL properties, as an item of a transform list."""
    arguments = re.sub(r"(?<=[\w%)])\s+(?=[\w.]|[+-][0-9.])", ",", value)
    return "" if value == "none" else f"{name}({arguments})"


def _matrix(name: str, arguments: tuple[Quantity, ...], width: float, height: float, font_size: float) -> Array | None:
    if name.startswith(("rotate", "skew")):
        values = [number * DEGREES.get(unit, math.nan) for number, unit in arguments]
    else:
        wholes = {"translate": (width, height), "translatex": (width,), "translatey": (height,)}.get(name, ())
        pairs = zip(arguments, chain(wholes, repeat(1)), strict=False)
        values = [resolve(length, whole, font_size) if is_length(length) else math.nan for length, whole in pairs]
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
        case "rotatex" | "rotatey", [angle] if angle % 180 == 0:
            flip = -1 if angle % 360 else 1
            return affine.matrix(flip if name == "rotatey" else 1, 0, 0, flip if name == "rotatex" else 1, 0, 0)
        case "matrix3d", [a, b, 0, 0, c, d, 0, 0, 0, 0, _, 0, e, f, _, 1]:
            return affine.matrix(a, b, c, d, e, f)
        case "matrix3d" | "rotate3d" | "rotatex" | "rotatey" | "perspective", _:
            raise Rejected(Reason.UNSUPPORTED_STYLE, f"the transform {name}() leaves the plane")
    return None


def about(matrix: Array, x: float, y: float) -> Array:
    return affine.compose(affine.translation(x, y), matrix, affine.translation(-x, -y))


def transform_in(box: Box, transform: str, origin: str, font_size: float = FONT_SIZE) -> Array:
    """A transform about its `transform-origin`, with percentages and keywords taken from the reference box."""
    width, height = box[2] - box[0], box[3] - box[1]
    matrix = parse_transform(transform, width, height, font_size)
    if matrix is None:
        return affine.IDENTITY
    words = [*origin.lower().split(), "center", "center"][:2]
    if words[0] in ("top", "bottom") or words[1] in ("left", "right"):
        words.reverse()
    x, y = (parse_length(_SIDES.get(word, word)) for word in words)
    if x is None or y is None:
        return about(matrix, box[0], box[1])
    return about(matrix, box[0] + resolve(x, width, font_size), box[1] + resolve(y, height, font_size))


def spell_matrix(matrix: Array) -> str:
    return f"matrix({' '.join(map(repr, affine.entries(matrix)))})"
