"""The passes that take a file to layers on its page."""

from typing import NamedTuple

from lxml import etree

from vectorark.rejection import Reason, Rejected
from vectorark.svg import affine
from vectorark.svg.drawing import Page
from vectorark.svg.geometry.regions import rectangle
from vectorark.svg.layers import Cutter, Layer
from vectorark.svg.read.cascade import cascade
from vectorark.svg.read.context import INITIAL_STYLE, Context, own_property
from vectorark.svg.read.document import Document, read_document
from vectorark.svg.read.instances import check_expansion, instantiate
from vectorark.svg.read.reading import Reading
from vectorark.svg.read.transforms import spell_matrix, transform_in
from vectorark.svg.read.viewports import fit_view_box, page_of, page_size
from vectorark.svg.read.walk import draw

_ANIMATIONS = ("animate", "animateColor", "animateMotion", "animateTransform", "set")
_UNSIZED = 300.0, 150.0  # what a browser gives a picture with no size
_ROOT_EFFECTS = ("transform", "transform-origin", "transform-box")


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
    width, height = page_size(document.root.attrib)
    if width and height:
        set_size(document, width, height)
    as_parsed = document.to_text()
    cascade(document)
    check_expansion(document)
    instantiate(document)
    if not (width and height):
        width, height = _size_from_content(document, width, height)

    page, matrix, viewport = page_of(document.root.attrib, width, height)
    _move_root_transform(document, width, height)
    reading = Reading(document, width / page.view_box[2])
    layers = _background(document, page) + draw(reading, document.root, Context(INITIAL_STYLE, viewport, matrix))
    reading.finish()
    return Scene(
        layers, page, reading.cutter, document.to_text() if document.respelled else as_parsed, reading.suspects
    )


def set_size(document: Document, width: float, height: float) -> None:
    document.root.attrib.update({"width": repr(width), "height": repr(height)})


def _size_from_content(document: Document, width: float | None, height: float | None) -> tuple[float, float]:
    """A file that states no size gets a page from the origin to the far side of its ink."""
    context = Context(INITIAL_STYLE, (width or _UNSIZED[0], height or _UNSIZED[1]), affine.IDENTITY)
    boxes = [layer.box for layer in draw(Reading(document, 1), document.root, context) if not layer.blocker]
    width, height = (
        side or max([box[axis] for box in boxes if box[axis] > 0] or [default])
        for axis, side, default in zip((2, 3), (width, height), _UNSIZED, strict=True)
    )
    document.respelled = True
    set_size(document, width, height)
    return width, height


def _move_root_transform(document: Document, width: float, height: float) -> None:
    """A transform on the root is in pixels and turns about the page's centre. Put it on a group, in user units."""
    root = document.root
    if "transform" in root.attrib:
        document.respelled = True
        in_pixels = transform_in((0, 0, width, height), root.get("transform"), root.get("transform-origin", "center"))
        to_pixels, _ = fit_view_box(root.attrib, width, height)
        group = etree.Element(
            "g", transform=spell_matrix(affine.compose(affine.inverse(to_pixels), in_pixels, to_pixels))
        )
        group.extend(list(root))
        root.append(group)
        for name in _ROOT_EFFECTS:
            root.attrib.pop(name, None)


def _background(document: Document, page: Page) -> list[Layer]:
    colour = own_property(document.root.attrib, "background-color")
    if not isinstance(colour, tuple) or not colour[3]:
        return []
    x, y, width, height = page.view_box
    document.respelled = True
    return [Layer(rectangle((x, y, x + width, y + height)).geometry, (colour[0], colour[1], colour[2], colour[3]))]
