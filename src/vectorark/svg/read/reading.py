"""The state of reading one file: its limits, what resvg is to be told, and what may explain a wrong picture."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from lxml import etree

from vectorark.kernels import Array
from vectorark.rejection import Reason
from vectorark.svg.cutter import Cutter
from vectorark.svg.geometry.bounds import Box
from vectorark.svg.layers import Layer
from vectorark.svg.read.context import Context
from vectorark.svg.read.document import Document, Element
from vectorark.svg.read.limits import MAX_DASHES, MAX_ELEMENTS, MAX_SEGMENTS, Budget
from vectorark.svg.read.properties import MARKERS
from vectorark.svg.read.spelling import LENGTHS

_GEOMETRY = LENGTHS | {"d", "points"}


@dataclass
class Reading(ABC):
    """Clips, masks and markers hold elements of their own. They draw them through the abstract methods."""

    document: Document
    page_viewport: tuple[float, float]
    pixels_per_unit: float  # of the page
    cutter: Cutter = field(default_factory=Cutter)
    suspects: dict[Reason, str] = field(default_factory=dict)
    open_elements: set[Element] = field(default_factory=set)
    elements: Budget = field(default_factory=lambda: Budget(MAX_ELEMENTS, "elements once references are expanded"))
    segments: Budget = field(default_factory=lambda: Budget(MAX_SEGMENTS, "segments"))
    dashes: Budget = field(default_factory=lambda: Budget(MAX_DASHES, "dashes"))
    # Changes for resvg alone, made once the walk is over, since an element can be visited more than once.
    _respellings: dict[Element, dict[str, str]] = field(default_factory=dict)
    _redrawn: dict[Element, tuple[Sequence[str], dict[str, list[dict[str, str]]]]] = field(default_factory=dict)

    @abstractmethod
    def draw_all(self, elements: Iterable[Element], context: Context) -> list[Layer]: ...

    @abstractmethod
    def viewport(self, element: Element, context: Context, width: float, height: float) -> list[Layer]:
        """An element's children, with its view box fitted to this size."""

    @abstractmethod
    def own_transform(self, element: Element, context: Context) -> Array: ...

    @abstractmethod
    def object_box(self, element: Element, context: Context, stroked: bool = False) -> Box:
        """The box of an element's curves in its own user units; with `stroked`, widened by half of its own stroke."""

    def suspect(self, reason: Reason, detail: str) -> None:
        """Note something that was only approximated."""
        self.suspects.setdefault(reason, detail)

    def respell(self, element: Element, attributes: Mapping[str, str]) -> None:
        self._respellings.setdefault(element, {}).update(attributes)

    def redraw(self, shape: Element, context: Context, part: str, paths: list[dict[str, str]]) -> None:
        """Show resvg a shape's "stroke" or "markers" as paths with these attributes."""
        self._redrawn.setdefault(shape, (context.style["paint-order"], {}))[1][part] = paths

    def finish(self) -> None:
        self.document.respelled |= bool(self._respellings or self._redrawn)
        for element, attributes in self._respellings.items():
            element.attrib.update(attributes)
            if "d" in attributes:
                element.tag = "path"
        for shape, (order, parts) in self._redrawn.items():
            _split(shape, order, parts)


def _split(shape: Element, order: Sequence[str], parts: Mapping[str, list[dict[str, str]]]) -> None:
    """Turn a shape into a group of its fill, its stroke and its markers."""
    geometry = {name: value for name, value in shape.items() if name in _GEOMETRY}
    unmarked = dict.fromkeys(MARKERS, "none")
    others = {"fill": unmarked | {"stroke": "none"}, "stroke": unmarked | {"fill": "none"}}
    others["markers"] = {"fill": "none", "stroke": "none"}
    for part in order:
        if part not in parts:
            etree.SubElement(shape, shape.tag, geometry | others[part])
        for path in parts.get(part, ()):
            etree.SubElement(shape, "path", (others[part] if part == "stroke" else unmarked) | path)
    shape.tag = "g"
