"""Any SVG file into a drawing that is known to look the same."""

from vectorark.rejection import Reason, Rejected
from vectorark.svg.assemble import assemble
from vectorark.svg.check import mismatch
from vectorark.svg.drawing import Drawing
from vectorark.svg.read.scene import read_scene


def normalise(data: bytes) -> Drawing:
    """Raises `Rejected`, naming the cause, for a file that cannot be represented."""
    scene = read_scene(data)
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


_BLAME = Reason.FILTER, Reason.BLEND_MODE, Reason.GRADIENT, Reason.RENDER_MISMATCH
