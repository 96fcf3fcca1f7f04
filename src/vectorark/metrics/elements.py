"""An SVG's drawing elements: what each one is, and the picture of any few of them."""

import copy
import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from lxml import etree

from vectorark.kernels import Array
from vectorark.svg.affine import IDENTITY
from vectorark.svg.read.context import INITIAL_STYLE, Context
from vectorark.svg.read.document import Document, Element
from vectorark.svg.read.pathdata import parse_with_vertices
from vectorark.svg.read.shapes import SHAPES, path_data
from vectorark.svg.reference import render_document, renderable

_CONTAINERS = frozenset(("svg", "g", "a", "switch"))
_OTHER_ELEMENTS = frozenset(("use", "text", "image", "foreignObject"))
_REFERENCE = re.compile(r"""(?:^\s*|url\(\s*["']?)(#[^\s"')]+)""")


class Elements:
    """The elements that a file draws, in order. What it only defines (`defs`, `clipPath`, `symbol`) is not counted."""

    def __init__(self, data: bytes) -> None:
        self._document, self.page = renderable(data)
        self._elements = list(_drawn(self._document.root))
        self.tags: list[str] = [element.tag for element in self._elements]

    def segments(self) -> int:
        """Lines and curves as written: an arc is one, and a basic shape counts as the path that SVG defines for it."""
        context = Context(INITIAL_STYLE, self.page, IDENTITY)
        paths = (path_data(shape.tag, shape.attrib, context) for shape in self._elements if shape.tag in SHAPES)
        return sum(int(parse_with_vertices(data)[1].sum()) for data in paths)

    def render(self, size: int) -> Array:
        return render_document(self._document, self.page, size)

    def render_only(self, indices: Iterable[int], size: int) -> Array:
        """These elements, in their own groups. It costs what they and their references do, whatever else is there."""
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
        return render_document(Document(root), self.page, size)

    @cached_property
    def _sheets(self) -> list[Element]:
        """There are none, unless the cascade was left to resvg."""
        return list(self._document.root.iter("style"))

    def _targets(self, element: Element) -> Iterator[Element]:
        values = [element.text or ""] if element.tag == "style" else element.values()
        found = (self._document.local(name) for value in values if "#" in value for name in _REFERENCE.findall(value))
        return (target for target in found if target is not None)


def as_file(svg: str | bytes) -> bytes:
    """Text is decoded already, so its XML declaration must not name another encoding."""
    return svg if isinstance(svg, bytes) else re.sub(r"^\ufeff?\s*<\?xml\s[^>]*>", "", svg).encode()


def _drawn(container: Element) -> Iterator[Element]:
    for child in container:
        if child.tag in _CONTAINERS:
            yield from _drawn(child)
        elif child.tag in SHAPES or child.tag in _OTHER_ELEMENTS:
            yield child


def _place(element: Element, groups: dict[Element, Element]) -> Element:
    """Copy an element under copies of its ancestors, which `groups` holds by their originals."""
    for ancestor in reversed(list(element.iterancestors())):
        if ancestor not in groups:
            # A reference to a group must find all of it, and this copy holds only a part.
            attributes = {name: value for name, value in ancestor.items() if name != "id"}
            groups[ancestor] = etree.SubElement(groups[ancestor.getparent()], ancestor.tag, attributes)
    groups[element.getparent()].append(placed := copy.deepcopy(element))
    return placed
