"""View boxes, aspect ratios and the page."""

from collections.abc import Mapping

from vectorark.kernels import Array
from vectorark.rejection import Reason, Rejected
from vectorark.svg import affine
from vectorark.svg.drawing import Page
from vectorark.svg.read.lengths import FONT_SIZE, parse_length, parse_quantities, resolve

ViewBox = tuple[float, float, float, float]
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
    words = attributes.get("preserveAspectRatio", "").removeprefix("defer").split() or ["xMidYMid"]
    scale_x, scale_y = width / inner_width, height / inner_height
    if words[0] != "none":
        scale_x = scale_y = (max if "slice" in words else min)(scale_x, scale_y)
    left = (width - inner_width * scale_x) * _ALIGNMENTS.get(words[0][1:4], 0.5) - x * scale_x
    top = (height - inner_height * scale_y) * _ALIGNMENTS.get(words[0][5:8], 0.5) - y * scale_y
    return affine.matrix(scale_x, 0, 0, scale_y, left, top), (inner_width, inner_height)


def page_size(attributes: Mapping[str, str]) -> tuple[float | None, float | None]:
    """The root's size in pixels. A side that is missing or a percentage follows from the view box, if there is one."""
    width, height = (
        resolve(length, 0, FONT_SIZE)
        if (length := parse_length(attributes.get(name, ""))) and length.unit != "%"
        else None
        for name in ("width", "height")
    )
    view_box = view_box_of(attributes)
    if view_box and min(view_box[2:]) > 0:
        ratio = view_box[2] / view_box[3]
        # Sprite sheets and icon fonts give a size of 0, to be overridden by the page that embeds them.
        width = width or (height * ratio if height else view_box[2])
        height = height or width / ratio
    if any(side is not None and side <= 0 for side in (width, height, *(view_box or ())[2:])):
        raise Rejected(Reason.BLANK, "the page has no area")
    return width, height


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
