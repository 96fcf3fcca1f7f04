"""The polygon text. docs/formats.md is its specification."""

import re

import numpy as np

from vectorark.kernels import Array, kernel
from vectorark.polygon.polygons import DECIMALS, Polygons, make_room
from vectorark.svg.digits import COMMA, MAX_NUMBER_BYTES, SPACE, put_byte, put_number, read_number

OPEN, SEMICOLON, NEWLINE = b"~;\n"

_NUMBER = r"[0-9]{1,6}+(?:\.[0-9]{1,16}+)?+"
_VERTEX = rf"-?{_NUMBER},-?{_NUMBER},(?:-1(?![0-9.])|{_NUMBER})"
_DRAWING = re.compile(rf"~?{_VERTEX}(?:(?: |[;\n]~?){_VERTEX})*+")
# Stands in for Qwen2's tokenizer, which spends a token on each digit and on each run of punctuation.
_TOKEN = re.compile(r"[^\r\n\w]?[A-Za-z]+|\d| ?[^\s\w]+[\r\n]*|\s*[\r\n]+|\s+")


def count_tokens(text: str) -> int:
    return _TOKEN.subn("", text)[1]


def write_polygons(polygons: Polygons) -> str:
    return _write(polygons).tobytes().decode()


def parse_polygons(text: str, mend: bool = True) -> Polygons:
    """Raises ValueError, naming the place, if the text breaks the grammar.

    With `mend`, roundness that its edges have no room for is reduced, as a model's output may need.
    """
    text = text.replace("\r\n", "\n").lstrip("\ufeff").strip()
    valid = match.end() if (match := _DRAWING.match(text)) else 0
    if valid < len(text) or not text:
        line = text.count("\n", 0, valid + 1) + 1
        raise ValueError(
            f"not polygon text: on line {line}, expected x,y,d at {text[max(valid - 8, 0) : valid + 24]!r}"
        )
    return Polygons(*_parse(np.frombuffer(text.encode(), np.uint8), text.count(",") // 2, mend))


@kernel
def _write(polygons: Polygons) -> Array:
    text, n = np.empty(len(polygons.vertices) * 3 * MAX_NUMBER_BYTES, np.uint8), 0
    for shape in range(len(polygons.shape_starts) - 1):
        for contour in range(polygons.shape_starts[shape], polygons.shape_starts[shape + 1]):
            if not polygons.closed[contour]:
                n = put_byte(text, n, OPEN)
            for k in range(polygons.contour_starts[contour], polygons.contour_starts[contour + 1]):
                for axis in range(3):
                    n = put_number(text, n, polygons.vertices[k, axis], DECIMALS)
                    n = put_byte(text, n, COMMA if axis < 2 else SPACE)
            text[n - 1] = SEMICOLON
        text[n - 1] = NEWLINE
    return text[: n - 1]


@kernel
def _parse(text: Array, count: int, mend: bool) -> tuple[Array, Array, Array, Array]:
    vertices, closed = np.empty((count, 3)), np.ones(count, np.bool_)
    contour_starts, shape_starts = np.zeros(count + 1, np.int64), np.zeros(count + 1, np.int64)
    i, contours, shapes = 0, 0, 0
    for k in range(count):
        if text[i] == OPEN:
            closed[contours], i = False, i + 1
        for axis in range(3):
            vertices[k, axis], i = read_number(text, i)
            i += 1
        separator = text[i - 1] if i <= len(text) else NEWLINE
        if separator != SPACE:
            if mend:
                make_room(vertices[contour_starts[contours] : k + 1], closed[contours])
            contours += 1
            contour_starts[contours] = k + 1
        if separator == NEWLINE:
            shapes += 1
            shape_starts[shapes] = contours
    return vertices, contour_starts[: contours + 1], closed[:contours], shape_starts[: shapes + 1]
