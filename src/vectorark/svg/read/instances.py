"""What references multiply into, counted before any is followed."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from vectorark.rejection import Reason, Rejected
from vectorark.svg.read.document import Document, Element
from vectorark.svg.read.limits import MAX_BYTES, MAX_DEPTH, MAX_ELEMENTS, Budget
from vectorark.svg.read.pathdata import parse_with_vertices
from vectorark.svg.read.properties import MARKERS, split_url
from vectorark.svg.read.shapes import MARKED

_LINKS = "clip-path", "mask"
_HAS_LINKS = f"boolean(//*[{' or '.join(f'@{name}' for name in ('href', *_LINKS, *MARKERS))}])"
_UNMARKED = ("none",) * len(MARKERS)


class _Size(NamedTuple):
    elements: int
    path_bytes: int
    levels: int


def check_expansion(document: Document) -> None:
    """Refuse references that multiply past the limits, and cut those that form a cycle."""
    if document.root.xpath(_HAS_LINKS):
        _Expansion(document).measure(document.root, _UNMARKED, 1)


class _Expansion:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.sizes: dict[tuple[Element, tuple[str, ...]], _Size] = {}
        self.open: set[Element] = set()

    def measure(self, element: Element, markers: tuple[str, ...], depth: int) -> _Size:
        """The size of everything from here down, given the markers that the element inherits."""
        if (key := (element, markers)) in self.sizes:
            return self.sizes[key]
        _check(len(self.sizes) // 2, 0, depth)
        self.open.add(element)
        elements, data, levels = 1, len(element.get("d", "")) + len(element.get("points", "")), 0
        for link, target, inherited, copies in self._parts(element, _own_markers(element, markers)):
            if target not in self.open:
                size = self.measure(target, inherited, depth + 1)
                elements, data = elements + copies * size.elements, data + copies * size.path_bytes
                levels = max(levels, size.levels)
                _check(elements, data, depth + levels)
            elif link:
                self.document.respelled = True
                element.set(link, "" if link == "href" else "none")
        self.open.remove(element)
        self.sizes[key] = _Size(elements, data, levels + 1)
        return self.sizes[key]

    def _parts(self, element: Element, markers: tuple[str, ...]) -> Iterator[tuple[str, Element, tuple[str, ...], int]]:
        """Each child or target: the attribute that names it, the markers that it inherits, how often it is drawn."""
        for child in element:
            yield "", child, markers, 1
        if element.tag == "use" and (target := self.document.local(element.get("href", ""))) is not None:
            yield "href", target, markers, 1
        links = [(name, value) for name in _LINKS if (value := element.get(name))]
        if markers != _UNMARKED and element.tag in MARKED:
            links += zip(MARKERS, markers, strict=True)
        for name, value in links:
            if (url := split_url(value)) and (target := self.document.local(url[0])) is not None:
                yield name, target, _markers_in_place(target), _vertices(element) if name == "marker-mid" else 1


def _check(elements: int, path_bytes: int, depth: int) -> None:
    if depth > MAX_DEPTH:
        raise Rejected(Reason.TOO_DEEP, f"references are nested more than {MAX_DEPTH} deep")
    if elements > MAX_ELEMENTS or path_bytes > MAX_BYTES:
        Budget(MAX_ELEMENTS, "elements once references are expanded").spend(elements)
        Budget(MAX_BYTES, "bytes of path data once references are expanded").spend(path_bytes)


def _own_markers(element: Element, inherited: tuple[str, ...]) -> tuple[str, ...]:
    own = [element.get(name, "inherit") for name in MARKERS]
    return tuple(above if value == "inherit" else value for value, above in zip(own, inherited, strict=True))


def _markers_in_place(element: Element) -> tuple[str, ...]:
    markers: tuple[str, ...] = _UNMARKED
    for ancestor in reversed(list(element.iterancestors())):
        markers = _own_markers(ancestor, markers)
    return markers


def _vertices(shape: Element) -> int:
    data = shape.get("d", "") if shape.tag == "path" else f"M{shape.get('points', '')}"
    return int(parse_with_vertices(data)[1].sum()) + len(re.findall("[mM]", data))
