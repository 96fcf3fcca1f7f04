"""View boxes, aspect ratios and the page."""

import re
from collections.abc import Mapping

from vectorark.kernels import Array
from vectorark.rejection import Reason, Rejected
from vectorark.svg import affine
from vectorark.svg.drawing import Page
from vectorark.svg.read.lengths import FONT_SHARES, FONT_SIZE, VIEWER_UNITS, parse_length, parse_quantities, resolve

ViewBox = tuple[float, float, float, float]
_ASPECT = re.compile(r"\s*(?:none|x(Min|Mid|Max)Y(Min|Mid|Max))(?:\s+(meet|slice))?\s*")
_ALIGNMENTS = {"Min": 0.0, "Mid": 0.5, "Max": 1.0}


def view_box_of(attributes: Mapping[str, str]) -> ViewBox | None:
    match parse_quantities(attributes.get("viewBox", "")):
        case (x, ""), (y, ""), (width, ""), (height, "") if width >= 0 and height >= 0:
            return x, y, width, height
    return None


def fit_view_box(attributes: Mapping[str, str], width: float, height: float) -> tuple[Array, tuple[float, float]]:
    """The matrix from an element's view box into a viewport of this size, and the size that its content sees."""
    view_box = view_box_of(attributes)
    if view_box is None:
        return affine.IDENTITY, (width, height)
    x, y, inner_width, inner_height = view_box
    if min(inner_width, inner_height) <= 0:
        return affine.scaling(0), (0, 0)
    aspect = _ASPECT.fullmatch(attributes.get("preserveAspectRatio", ""))
    across, down, fit = aspect.groups() if aspect else ("Mid", "Mid", "meet")
    scale_x, scale_y = width / inner_width, height / inner_height
    if across:
        scale_x = scale_y = (max if fit == "slice" else min)(scale_x, scale_y)
    left = (width - inner_width * scale_x) * _ALIGNMENTS.get(across, 0.5) - x * scale_x
    top = (height - inner_height * scale_y) * _ALIGNMENTS.get(down, 0.5) - y * scale_y
    return affine.matrix(scale_x, 0, 0, scale_y, left, top), (inner_width, inner_height)


def has_valid_aspect(attributes: Mapping[str, str]) -> bool:
    return bool(_ASPECT.fullmatch(attributes.get("preserveAspectRatio", "none")))


def page_size(attributes: Mapping[str, str]) -> tuple[float | None, float | None]:
    """The root's size in pixels. A side that is missing or a percentage follows from the view box, if there is one."""
    width, height = _side(attributes, "width"), _side(attributes, "height")
    view_box = view_box_of(attributes)
    if view_box and min(view_box[2:]) > 1e-12:
        ratio = view_box[2] / view_box[3]
        # Sprite sheets and icon fonts give a size of 0, to be overridden by the page that embeds them.
        width = width or (height * ratio if height else view_box[2])
        height = height or width / ratio
    if any(side is not None and side <= 1e-12 for side in (width, height, *(view_box or ())[2:])):
        raise Rejected(Reason.BLANK, "the page has no area")
    return width, height


def has_own_size(attributes: Mapping[str, str]) -> bool:
    return bool(_side(attributes, "width") or _side(attributes, "height"))


def _side(attributes: Mapping[str, str], name: str) -> float | None:
    """None for a side that is left to the viewer."""
    text = attributes.get(name, "").strip()
    if text.lower().endswith(("%", *VIEWER_UNITS)) or not (length := parse_length(text)):
        return None
    font = parse_length(attributes.get("font-size", "")) if length.unit in FONT_SHARES else None
    return resolve(length, 0, resolve(font, FONT_SIZE, FONT_SIZE) if font else FONT_SIZE)


def page_of(attributes: Mapping[str, str], width: float, height: float) -> tuple[Page, Array, tuple[float, float]]:
    """The page, the matrix from the root's user units to the page's, and the size that percentages are of.

    The page keeps the file's own units unless they are stretched unevenly; it is then in pixels.
    """
    matrix, viewport = fit_view_box(attributes, width, height)
    scale_x, _, _, scale_y, left, top = affine.entries(matrix)
    if abs(scale_x - scale_y) > 1e-9 * scale_x:
        return Page((width, height), (0, 0, width, height), affine.IDENTITY), matrix, viewport
    x, y, view_width, view_height = (float(f"{value / scale_x + 0:.12g}") for value in (-left, -top, width, height))
    return (
        Page((width, height), (x + 0.0, y + 0.0, view_width, view_height), affine.IDENTITY),
        affine.IDENTITY,
        viewport,
    )
