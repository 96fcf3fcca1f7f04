"""An SVG's drawing elements: what each one is, and the picture with each one alone or left out."""

import copy
import re
from collections.abc import Iterator

from lxml import etree

from vectorark.kernels import Array
from vectorark.svg.affine import IDENTITY
from vectorark.svg.read.context import INITIAL_STYLE, Context
from vectorark.svg.read.document import Document, Element, read_document
from vectorark.svg.read.instances import check_expansion
from vectorark.svg.read.pathdata import parse_with_vertices
from vectorark.svg.read.scene import read_scene, set_size
from vectorark.svg.read.shapes import SHAPES, path_data
from vectorark.svg.read.viewports import page_size
from vectorark.svg.reference import render_svg

_CONTAINERS = frozenset(("svg", "g", "a", "switch"))
_OTHER_ELEMENTS = frozenset(("use", "text", "image", "foreignObject"))


class Elements:
    """The elements that a file draws, in order. What it only defines (`defs`, `clipPath`, `symbol`) is not counted."""

    def __init__(self, data: bytes) -> None:
        self._document = document = read_document(data)
        check_expansion(document)
        width, height = page_size(document.root.attrib)
        self.page = (width, height) if width and height else read_scene(data).page.size
        set_size(document, *self.page)  # a page sized by its content would move as elements are taken out
        self._elements = list(_drawn(document.root))
        self.tags: list[str] = [element.tag for element in self._elements]
        self._define_used()

    def segments(self) -> int:
        """Lines and curves as written: an arc is one, and a basic shape counts as the path that SVG defines for it."""
        context = Context(INITIAL_STYLE, self.page, IDENTITY)
        paths = (path_data(shape.tag, shape.attrib, context) for shape in self._elements if shape.tag in SHAPES)
        return sum(int(parse_with_vertices(data)[1].sum()) for data in paths)

    def render(self, size: int) -> Array:
        return _render(self._document, size)

    def each_alone(self, size: int) -> Iterator[Array]:
        """Each element in its own groups, with the others gone."""
        skeleton = Document(copy.deepcopy(self._document.root))
        places = [(element.getparent(), element) for element in _drawn(skeleton.root)]
        for parent, element in places:
            parent.remove(element)
        for parent, element in places:
            parent.append(element)
            yield _render(skeleton, size)
            parent.remove(element)

    def each_left_out(self, size: int) -> Iterator[Array]:
        document = Document(copy.deepcopy(self._document.root))
        for element in list(_drawn(document.root)):
            parent, gap = element.getparent(), etree.Element("defs")
            parent.replace(element, gap)
            yield _render(document, size)
            parent.replace(gap, element)

    def _define_used(self) -> None:
        """Copy what `use` points at to the top of the file, where it is found first and is never taken out."""
        document = self._document
        names = dict.fromkeys(use.get("href", "").strip().removeprefix("#") for use in document.root.iter("use"))
        if used := [copy.deepcopy(document.ids[name]) for name in names if name in document.ids]:
            document.root.insert(0, etree.Element("defs"))
            document.root[0].extend(used)


def as_file(svg: str | bytes) -> bytes:
    """Text is decoded already, so its XML declaration must not name another encoding."""
    return svg if isinstance(svg, bytes) else re.sub(r"^\ufeff?\s*<\?xml\s[^>]*>", "", svg).encode()


def _drawn(container: Element) -> Iterator[Element]:
    for child in container:
        if child.tag in _CONTAINERS:
            yield from _drawn(child)
        elif child.tag in SHAPES or child.tag in _OTHER_ELEMENTS:
            yield child


def _render(document: Document, size: int) -> Array:
    return render_svg(document.to_text(bitmaps=True).encode(), size)
