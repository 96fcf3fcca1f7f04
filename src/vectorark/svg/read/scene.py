"""The passes that take a file to layers on its page."""

from typing import NamedTuple

from vectorark.rejection import Reason, Rejected
from vectorark.svg import affine
from vectorark.svg.cutter import Cutter
from vectorark.svg.drawing import Page
from vectorark.svg.layers import Layer
from vectorark.svg.read.cascade import cascade
from vectorark.svg.read.context import INITIAL_STYLE, Context
from vectorark.svg.read.copies import instantiate
from vectorark.svg.read.document import Document, read_document
from vectorark.svg.read.instances import check_expansion
from vectorark.svg.read.rewrites import rewrite
from vectorark.svg.read.root import check_root_font, rewrite_root
from vectorark.svg.read.viewports import has_own_size, page_of, page_size
from vectorark.svg.read.walk import Walk

_ANIMATIONS = ("animate", "animateColor", "animateMotion", "animateTransform", "set")
_UNSIZED = 300.0, 150.0  # what a browser gives a picture with no size
_SHOWN_AT = 256.0  # pixels: the longer side of a picture that has only a view box, for its non-scaling strokes


class Scene(NamedTuple):
    layers: list[Layer]
    page: Page
    cutter: Cutter
    reference: str  # the file as resvg is to see it
    suspects: dict[Reason, str]  # what was approximated, and would explain a mismatch


def read_scene(data: bytes) -> Scene:
    document = read_document(data)
    for animation in document.root.iter(*_ANIMATIONS):
        raise Rejected(Reason.ANIMATION, f"it has an <{animation.tag}> element")
    (width, height), sized = page_size(document.root.attrib), has_own_size(document.root.attrib)
    if width and height:
        set_size(document, width, height)
    as_parsed = document.to_text()
    simplify(document)
    check_root_font(document, as_parsed)
    if not (width and height):
        (width, height), sized = _size_from_content(document, width, height), True

    page, matrix, viewport = page_of(document.root.attrib, width, height)
    rewrite_root(document, page)
    walk = Walk(document, viewport, width / page.view_box[2] if sized else _SHOWN_AT / max(page.view_box[2:]))
    layers = walk.draw(document.root, Context(INITIAL_STYLE, viewport, matrix))
    walk.finish()
    return Scene(layers, page, walk.cutter, document.to_text() if document.respelled else as_parsed, walk.suspects)


def simplify(document: Document) -> None:
    """The passes that leave a tree of plain attributes, whose references are known to stay within the limits."""
    cascade(document)
    check_expansion(document)
    instantiate(document)
    rewrite(document)


def set_size(document: Document, width: float, height: float) -> None:
    document.root.attrib.update({"width": repr(width), "height": repr(height)})


def _size_from_content(document: Document, width: float | None, height: float | None) -> tuple[float, float]:
    """A file that states no size gets a page from the origin to the far side of its ink."""
    context = Context(INITIAL_STYLE, (width or _UNSIZED[0], height or _UNSIZED[1]), affine.IDENTITY)
    boxes = [
        layer.box for layer in Walk(document, context.viewport, 1).draw(document.root, context) if not layer.blocker
    ]
    width, height = (
        side or max([box[axis] for box in boxes if box[axis] > 1e-9] or [default])
        for axis, side, default in zip((2, 3), (width, height), _UNSIZED, strict=True)
    )
    document.respelled = True
    set_size(document, width, height)
    return width, height
