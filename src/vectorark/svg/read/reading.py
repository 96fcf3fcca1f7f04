"""The state of reading one file: its limits, and what may explain a picture that comes out wrong."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from vectorark.rejection import Reason
from vectorark.svg.layers import Cutter
from vectorark.svg.read.document import Document, Element
from vectorark.svg.read.limits import MAX_DASHES, MAX_ELEMENTS, MAX_SEGMENTS, Budget


@dataclass
class Reading:
    document: Document
    pixels_per_unit: float  # of the page
    cutter: Cutter = field(default_factory=Cutter)
    suspects: dict[Reason, str] = field(default_factory=dict)
    open_elements: set[Element] = field(default_factory=set)
    # Attributes for resvg alone, set once the walk is over, since an element can be visited more than once.
    respellings: dict[Element, dict[str, str]] = field(default_factory=dict)
    elements: Budget = field(default_factory=lambda: Budget(MAX_ELEMENTS, "elements once references are expanded"))
    segments: Budget = field(default_factory=lambda: Budget(MAX_SEGMENTS, "segments"))
    dashes: Budget = field(default_factory=lambda: Budget(MAX_DASHES, "dashes"))

    def suspect(self, reason: Reason, detail: str) -> None:
        """Note something that was only approximated."""
        self.suspects.setdefault(reason, detail)

    def respell(self, element: Element, attributes: Mapping[str, str]) -> None:
        self.respellings.setdefault(element, {}).update(attributes)

    def finish(self) -> None:
        for element, attributes in self.respellings.items():
            self.document.respelled = True
            element.attrib.update(attributes)
            if "d" in attributes:
                element.tag = "path"
