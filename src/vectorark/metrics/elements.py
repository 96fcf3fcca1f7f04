"""An SVG's drawing elements: what each one is, and the picture of any few of them."""

import copy
import re
from collections.abc import Iterable, Iterator
from functools import cached_property

import numpy as np
from lxml import etree

from vectorark.kernels import Array
from vectorark.rejection import Rejected
from vectorark.svg.affine import IDENTITY
from vectorark.svg.geometry.bounds import Box
from vectorark.svg.read.context import INITIAL_STYLE, Context
from vectorark.svg.read.document import Document, Element
from vectorark.svg.read.pathdata import parse_with_vertices
from vectorark.svg.read.scene import read_scene
from vectorark.svg.read.shapes import SHAPES, path_data
from vectorark.svg.reference import render_document, renderable

_CONTAINERS = frozenset(("svg", "g", "a", "switch"))
_OTHER_ELEMENTS = frozenset(("use", "text", "image", "foreignObject"))
_MARGIN, _SMALL = 2, 0.7
_REFERENCE = re.compile(r"""(?:^\s*|url\(\s*["']?)(#[^\s"')]+)""")


class Elements:
    """The elements that a file draws, in order. What it only defines (`defs`, `clipPath`, `symbol`) is not counted."""

    def __init__(self, data: bytes) -> None:
        self._document, self.page = renderable(data)
        self._elements = list(_drawn(self._document.root))
        self.tags: list[str] = [element.tag for element in self._elements]
        self.has_background = "background-color" in self._document.root.attrib

    def segments(self) -> int:
        """Lines and curves as written: an arc is one, and a basic shape counts as the path that SVG defines for it."""
        context = Context(INITIAL_STYLE, self.page, IDENTITY)
        paths = (path_data(shape.tag, shape.attrib, context) for shape in self._elements if shape.tag in SHAPES)
        return sum(int(parse_with_vertices(data)[1].sum()) for data in paths)

    def render(self, size: int) -> Array:
        return render_document(self._document, self.page, size)

    def render_only(self, indices: Iterable[int], size: int, part: Box | None = None) -> Array:
        """These elements, in their own groups; with `part`, only those pixels."""
        return render_document(self._only(indices), self.page, size, part)

    def render_one(self, index: int, size: int) -> tuple[Box, Array]:
        """A part of the picture that holds all of the element's ink, and its pixels. A render costs by its area."""
        alone = self._only([index])
        alone.root.attrib.pop("background-color", None)
        part = _ink_bounds(alone, size) or (0, 0, size, size)
        return part, render_document(alone, self.page, size, part)

    def _only(self, indices: Iterable[int]) -> Document:
        """It costs what they and their references do, whatever else the file holds."""
        root = etree.Element("svg", self._document.root.attrib)
        unseen = etree.SubElement(root, "defs")
        unseen.extend(map(copy.deepcopy, self._sheets))
        groups = {self._document.root: root}
        for index in indices:
            _place(self._elements[index], groups)
        waiting, named, groups = list(root.iter()), set(), {self._document.root: unseen}
        while waiting:
            for target in self._targets(waiting.pop()):
                if target not in named and target is not self._document.root:
                    named.add(target)
                    waiting += _place(target, groups).iter()
        return Document(root)

    @cached_property
    def _sheets(self) -> list[Element]:
        """There are none, unless the cascade was left to resvg."""
        return list(self._document.root.iter("style"))

    def _targets(self, element: Element) -> Iterator[Element]:
        values = [element.text or ""] if element.tag == "style" else element.values()
        found = (self._document.local(name) for value in values if "#" in value for name in _REFERENCE.findall(value))
        return (target for target in found if target is not None)


def _drawn(container: Element) -> Iterator[Element]:
    for child in container:
        if child.tag in _CONTAINERS:
            yield from _drawn(child)
        elif child.tag in SHAPES or child.tag in _OTHER_ELEMENTS:
            yield child


def _ink_bounds(document: Document, size: int) -> Box | None:
    """In pixels, with a margin; None unless the ink is all of plain shapes, and takes a small part of the picture."""
    try:
        scene = read_scene((text := document.to_text()).encode())
    except Rejected:
        return None
    misread = scene.reference != text  # by resvg, which may then draw elsewhere
    if misread or not scene.layers or scene.suspects or any(layer.blocker for layer in scene.layers):
        return None
    x, y, width, height = scene.page.view_box
    boxes = np.array([layer.box for layer in scene.layers]).reshape(-1, 2)
    corners = (boxes - (x + width / 2, y + height / 2)) * size / max(width, height) + size / 2
    left, top = (np.floor(corners.min(axis=0)) - _MARGIN).clip(0, size - 1).tolist()
    right, bottom = (np.ceil(corners.max(axis=0)) + _MARGIN).clip(1, size).tolist()
    return (left, top, right, bottom) if 0 < (right - left) * (bottom - top) < _SMALL * size**2 else None


def _place(element: Element, groups: dict[Element, Element]) -> Element:
    """Copy an element under copies of its ancestors, which `groups` holds by their originals."""
    for ancestor in reversed(list(element.iterancestors())):
        if ancestor not in groups:
            # A reference to a group must find all of it, and this copy holds only a part.
            attributes = {name: value for name, value in ancestor.items() if name != "id"}
            groups[ancestor] = etree.SubElement(groups[ancestor.getparent()], ancestor.tag, attributes)
    groups[element.getparent()].append(placed := copy.deepcopy(element))
    return placed
