"""Write a drawing as SVG: one path a shape, paint as plain attributes."""

import math
from collections.abc import Iterable

import numpy as np

from vectorark.kernels import Array, inner, kernel
from vectorark.svg import affine
from vectorark.svg.digits import MAX_NUMBER_BYTES, SPACE, put_byte, put_number
from vectorark.svg.drawing import BUTT, CAPS, FRAME_PAGE, JOINS, MITER, Drawing, Geometry, Page
from vectorark.svg.geometry.cubic import is_line

MOVE, LINE, CUBIC, CLOSE, NEWLINE = b"MLCZ\n"


def write_svg(drawing: Drawing, on_page: bool = False) -> str:
    """The drawing in the 128 frame or, with `on_page`, where it lay in the original file."""
    page = drawing.page if on_page else FRAME_PAGE
    data = path_data_of(drawing.geometry.transformed(page.from_frame), decimals_on(page))
    return write_paths(data, drawing.paints, page)


def path_data_of(geometry: Geometry, decimals: int) -> list[str]:
    return _path_data(geometry, decimals).tobytes().decode().splitlines()


def decimals_on(page: Page) -> int:
    """The decimal places, in the page's units, that resolve a thousandth of a frame unit."""
    return max(0, math.ceil(3 - math.log10(affine.scale_of(page.from_frame)) - 1e-9))


def write_paths(data: Iterable[str], paints: Array, page: Page) -> str:
    """A document of painted paths. The data is in the page's units already; stroke widths are in the frame's."""
    scale = affine.scale_of(page.from_frame)
    paths = [
        f'<path d="{d}"{_fill(fill.tolist())}{_stroke(stroke.tolist(), width * scale, *pen)}/>\n'
        for d, (fill, stroke, width, *pen) in zip(data, paints.tolist(), strict=True)
    ]
    (width, height), view_box = page.size, " ".join(f"{number:.10g}" for number in page.view_box)
    root = f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.10g}" height="{height:.10g}" viewBox="{view_box}">'
    return f"{root}\n{''.join(paths)}</svg>\n"


def _colour(name: str, rgba: list[int]) -> str:
    opacity = f' {name}-opacity="{rgba[3] / 255:.3g}"' if rgba[3] < 255 else ""
    return f' {name}="#{bytes(rgba[:3]).hex()}"{opacity}'


def _fill(rgba: list[int]) -> str:
    return _colour("fill", rgba) if rgba[3] else ' fill="none"'


def _stroke(rgba: list[int], width: float, cap: int, join: int, miter_limit: float) -> str:
    if not rgba[3]:
        return ""
    text = f'{_colour("stroke", rgba)} stroke-width="{width:.5g}"'
    if cap != BUTT:
        text += f' stroke-linecap="{CAPS[cap]}"'
    if join != MITER:
        return f'{text} stroke-linejoin="{JOINS[join]}"'
    return text if miter_limit == 4 else f'{text} stroke-miterlimit="{miter_limit:.5g}"'


@inner
def put_point(text: Array, n: int, before: int, x: float, y: float, decimals: int) -> int:
    """Write a command letter or separator, then a point."""
    n = put_number(text, put_byte(text, n, before), x, decimals)
    return put_number(text, put_byte(text, n, SPACE), y, decimals)


@kernel
def _path_data(geometry: Geometry, decimals: int) -> Array:
    """A line of path data for each shape."""
    s, n = geometry.segments, 0
    text = np.empty(len(s) * 8 * (MAX_NUMBER_BYTES + decimals) + len(geometry.shape_starts), np.uint8)
    for shape in range(len(geometry.shape_starts) - 1):
        for contour in range(geometry.shape_starts[shape], geometry.shape_starts[shape + 1]):
            first, last = geometry.contour_starts[contour], geometry.contour_starts[contour + 1]
            n = put_point(text, n, MOVE, s[first, 0, 0], s[first, 0, 1], decimals)
            for i in range(first, last):
                if not is_line(s, i):
                    for k in range(1, 4):
                        n = put_point(text, n, CUBIC if k == 1 else SPACE, s[i, k, 0], s[i, k, 1], decimals)
                elif i < last - 1 or not geometry.closed[contour]:
                    n = put_point(text, n, LINE, s[i, 3, 0], s[i, 3, 1], decimals)
            if geometry.closed[contour]:
                n = put_byte(text, n, CLOSE)
        n = put_byte(text, n, NEWLINE)
    return text[:n]
