"""Any SVG file into a drawing that is known to look the same."""

import numpy as np

from vectorark.rejection import Reason, Rejected
from vectorark.svg.assemble import assemble
from vectorark.svg.check import mismatch
from vectorark.svg.drawing import Drawing
from vectorark.svg.geometry.bounds import extent, overlap
from vectorark.svg.read.limits import MAX_REACH
from vectorark.svg.read.scene import Scene, read_scene

_BLAME = Reason.FILTER, Reason.BLEND_MODE, Reason.GRADIENT, Reason.RENDER_MISMATCH


def normalise(data: bytes) -> Drawing:
    """Raises `Rejected`, naming the cause, for a file that cannot be represented."""
    scene = read_scene(data)
    _check_reach(scene)
    try:
        drawing = assemble(scene)
    except Rejected as rejection:
        if rejection.reason is Reason.BLANK and Reason.FILTER in scene.suspects:  # a filter can paint from nothing
            raise Rejected(Reason.FILTER, scene.suspects[Reason.FILTER]) from None
        raise
    if (where := mismatch(drawing, scene.reference)) is None:
        return drawing
    # A shape that lies wholly under others can still show, as a fringe along an edge that they share.
    whole = assemble(scene, keep_hidden=True)
    if whole.to_bytes() != drawing.to_bytes() and mismatch(whole, scene.reference) is None:
        return whole
    suspects = [*scene.suspects.items(), (Reason.RENDER_MISMATCH, "the drawing differs from resvg's render")]
    reason, detail = min(suspects, key=lambda suspect: _BLAME.index(suspect[0]))
    raise Rejected(reason, f"{detail} ({where})")


def _check_reach(scene: Scene) -> None:
    """resvg counts pixels in 32 bits. A shape that crosses the page and overflows them can abort the process."""
    x, y, width, height = scene.page.view_box
    limit = MAX_REACH * min(width, height)
    points = np.concatenate([[[[x, y]] * 4], *(layer.geometry.segments for layer in scene.layers)])
    pen = max((layer.pen.width for layer in scene.layers if layer.pen), default=0)
    page = x, y, x + width, y + height
    crossing = (layer.box for layer in scene.layers if overlap(layer.box, page))
    reach = max(map(extent, crossing), default=0) if np.abs(points - (x, y)).max() > limit / 2 else 0
    if max(width, height, pen, reach) > limit:
        raise Rejected(Reason.BAD_GEOMETRY, f"a shape or the page is over {MAX_REACH:g} times the page's shorter side")
