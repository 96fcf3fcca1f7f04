"""Draw the report's pictures. Users' files reach this code, so it runs only in a supervised child."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from PIL import Image

from vectorark.kernels import Array
from vectorark.pipeline.paints import paint_column, paints_of
from vectorark.polygon.polygons import SHARP, Polygons
from vectorark.polygon.rounded import to_geometry
from vectorark.polygon.text import parse_polygons
from vectorark.rejection import Reason, Rejected
from vectorark.svg.drawing import PAINT, Drawing
from vectorark.svg.geometry.rasterise import over
from vectorark.svg.reference import render_svg
from vectorark.svg.write import write_svg

_WHITE, _SLATE = (255, 255, 255), (100, 116, 139)
_PALE = 230  # ink that is nowhere darker would not show on white
_QUALITIES = (82, 50, 15)
_PIXELS_A_BYTE = 6
_MANY_VERTICES = 100
_EDGE, _ROUND, _CORNER = "#64748b", "#2563eb", "#ea580c"


def original(svg: bytes, size: int, taken_down: Sequence[bytes] = ()) -> Array:
    """`taken_down` are fingerprints. Curate checks them only on the rows that reach it."""
    if taken_down:
        from vectorark.pipeline.fingerprint import fingerprint
        from vectorark.pipeline.near import first_near
        from vectorark.svg.normalise import normalise

        if first_near([fingerprint(normalise(svg))], taken_down)[0] >= 0:
            raise Rejected(Reason.TAKEN_DOWN, "a copy of a drawing on the takedown list")
    rgba = render_svg(svg, size)
    if not rgba[..., 3].any():
        raise Rejected(Reason.BLANK, "nothing shows")
    on_white = over(rgba, _WHITE)
    return on_white if on_white.min() < _PALE else over(rgba, _SLATE)


def result(svg: bytes, size: int) -> Array:
    """On white, as it was scored."""
    if (image := over(render_svg(svg, size), _WHITE)).min() == 255:
        raise Rejected(Reason.BLANK, "nothing shows")
    return image


def polygons(text: str, size: int, paints: Sequence[Mapping[str, Any]]) -> Array:
    """The decoded text in pale paint, under its edges and vertices."""
    decoded = parse_polygons(text)
    root, _, paths = write_svg(Drawing(to_geometry(decoded), paints_of(paints))).removesuffix("</svg>\n").partition(">")
    return result(f'{root}><g opacity=".3">{paths}</g>{_skeleton(decoded)}</svg>'.encode(), size)


def png(data: bytes, size: int) -> Array:
    """One that a stage wrote."""
    try:
        return np.array(Image.open(io.BytesIO(data), formats=["PNG"]).convert("RGB").resize((size, size)))
    except OSError as error:
        raise Rejected(Reason.NOT_IMAGE, str(error)) from None


def trial() -> Array:
    """A picture that loads all the code that the others need."""
    return polygons("4,4,-1 124,4,9 64,124,-1", 8, [paint._asdict() for paint in paint_column(np.zeros(1, PAINT))])


def webp(rgb: Array) -> bytes:
    """A busy picture loses quality, so that the page's size depends little on the corpus."""
    for quality in _QUALITIES:
        Image.fromarray(rgb).save(file := io.BytesIO(), "WEBP", quality=quality, method=2)
        if file.tell() * _PIXELS_A_BYTE <= len(rgb) ** 2:
            break
    return file.getvalue()


def _skeleton(decoded: Polygons) -> str:
    points = [f"{x:.2f} {y:.2f}" for x, y, _ in decoded.vertices.tolist()]
    starts, is_sharp = decoded.contour_starts, decoded.vertices[:, 2] == SHARP
    runs = zip(starts, starts[1:], decoded.closed, strict=False)
    edges = "".join(f"M{'L'.join(points[start:end])}{'Z' * int(closed)}" for start, end, closed in runs)
    markup, width = (
        f'<path d="{edges}" fill="none" stroke="{_EDGE}" stroke-width=".45"/>',
        3 if len(points) < _MANY_VERTICES else 1.7,
    )
    for colour, chosen in (_ROUND, ~is_sharp), (_CORNER, is_sharp):
        dots = "".join(f"M{points[index]}h0" for index in np.flatnonzero(chosen))
        markup += f'<path d="{dots}" stroke="{colour}" stroke-width="{width}" stroke-linecap="round"/>'
    return markup
