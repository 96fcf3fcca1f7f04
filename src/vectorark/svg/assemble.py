"""From layers on a page to the normal form: on the page, wound one way, visible and framed."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from vectorark.kernels import Array
from vectorark.rejection import Reason, Rejected
from vectorark.svg.drawing import BUTT, MITER, PAINT, Drawing, Geometry, Page, concatenate
from vectorark.svg.frame import to_frame
from vectorark.svg.geometry.bounds import Box, extent, ink_boxes, union
from vectorark.svg.geometry.fragile import fragile_strokes
from vectorark.svg.geometry.regions import is_empty, rectangle, untangle
from vectorark.svg.geometry.visibility import visible_paint
from vectorark.svg.geometry.winding import DROP, apply_verdicts, judge
from vectorark.svg.layers import SLACK, Layer, is_within
from vectorark.svg.read.limits import MAX_LENGTH, Budget
from vectorark.svg.read.scene import Scene

_NO_STROKE = {"stroke": 0, "width": 0, "cap": BUTT, "join": MITER, "miter_limit": 4}


def assemble(scene: Scene, keep_hidden: bool = False) -> Drawing:
    layers, (x, y, width, height) = scene.layers, scene.page.view_box
    drawing, box = _framed(layers, scene.page)
    if not is_within(box, (x, y, x + width, y + height), SLACK * extent(box)):
        layers = scene.cutter.clip(layers, rectangle((x, y, x + width, y + height)))
        drawing, box = _framed(layers, scene.page)
    Budget(MAX_LENGTH, "frame units of contour").spend(np.abs(np.diff(drawing.geometry.segments, axis=1)).sum())

    if (fragile := fragile_strokes(drawing.geometry, drawing.paints)).any():
        layers = _replaced(layers, fragile, _outlined)
        drawing, box = _framed(layers, scene.page)

    for exact in (False, True, None):
        verdicts, tangled = judge(drawing.geometry, drawing.paints, np.array([layer.evenodd for layer in layers]))
        if exact is None or not tangled.any():
            break
        layers = _replaced(layers, tangled, partial(_untangled, exact=exact))
        drawing, box = _framed(layers, scene.page)
    drawing = replace(drawing, geometry=Geometry(*apply_verdicts(drawing.geometry, drawing.paints, verdicts)))

    visible = visible_paint(drawing.geometry, drawing.paints, not keep_hidden)
    for layer, shows in zip(layers, (visible[:, 0] | visible[:, 1]).tolist(), strict=True):
        if layer.blocker and shows:
            raise layer.blocker
    drawing = _without_hidden(drawing, visible)
    return drawing.transformed(to_frame(_ink_box(drawing)))


def _framed(layers: Sequence[Layer], page: Page) -> tuple[Drawing, Box]:
    """The layers in the frame, and their box on the page."""
    if not layers:
        raise Rejected(Reason.BLANK, "nothing is drawn on the page")
    paints = np.array([layer.paint() for layer in layers], PAINT)
    drawing = Drawing(concatenate([layer.geometry for layer in layers]), paints, page)
    box = _ink_box(drawing)
    return drawing.transformed(to_frame(box)), box


def _ink_box(drawing: Drawing) -> Box:
    box = union(ink_boxes(drawing.geometry, drawing.paints))
    if not extent(box) > 1e-30:
        raise Rejected(Reason.BLANK, "what is drawn has no size")
    return box


def _replaced(layers: Sequence[Layer], chosen: Array, replacement: Callable[[Layer], list[Layer]]) -> list[Layer]:
    return [
        new for layer, change in zip(layers, chosen, strict=True) for new in (replacement(layer) if change else [layer])
    ]


def _outlined(layer: Layer) -> list[Layer]:
    return [area for part in layer.parts() if not is_empty((area := part.as_fill()).region)]


def _untangled(layer: Layer, exact: bool) -> list[Layer]:
    """The fill on contours that do not cross, then any stroke on the contours as they were drawn."""
    return layer.filling(untangle(layer.region, exact)) + ([replace(layer, fill=None)] if layer.pen else [])


def _without_hidden(drawing: Drawing, visible: Array) -> Drawing:
    paints, shown = drawing.paints.copy(), visible.any(axis=1)
    if not shown.any():
        raise Rejected(Reason.BLANK, "nothing that is drawn can be seen")
    paints["fill"][~visible[:, 0]] = 0
    if np.array_equal(visible[:, 1], paints["stroke"][:, 3] > 0) and shown.all():
        return replace(drawing, paints=paints)
    for name, value in _NO_STROKE.items():
        paints[name][~visible[:, 1]] = value
    verdicts = np.where(np.repeat(shown, np.diff(drawing.geometry.shape_starts)), 1, DROP)
    segments, contour_starts, closed, shape_starts = apply_verdicts(drawing.geometry, paints, verdicts)
    return Drawing(Geometry(segments, contour_starts, closed, np.unique(shape_starts)), paints[shown], drawing.page)
