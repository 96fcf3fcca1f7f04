"""Give each `use` its own copy of what it shows, where one element's attributes differ from one `use` to the next."""

import copy

from lxml import etree

from vectorark.svg.read.document import Document, Element
from vectorark.svg.read.instances import check_expansion
from vectorark.svg.read.limits import MAX_ELEMENTS, Budget
from vectorark.svg.read.properties import MARKERS
from vectorark.svg.read.variables import Variables, fill_variables

_VARYING = frozenset(("var", "vector-effect", "transform-box", "transform-origin", "pathLength", *MARKERS))


def instantiate(document: Document) -> None:
    """CSS variables are filled in on the way, since a copy inherits them from its `use`."""
    has_variables = "var" in document.features
    if _VARYING.isdisjoint(document.features) or not (has_variables or document.root.xpath("boolean(//use)")):
        return
    originals, copies = Document(copy.deepcopy(document.root)), etree.Element("defs")
    budget = Budget(2 * MAX_ELEMENTS, "copied elements")
    pending: list[tuple[Element, Variables]] = [(document.root, Variables())]
    while pending:
        element, variables = pending.pop()
        budget.spend(1)
        variables = fill_variables(document, element, variables) if has_variables else variables
        pending += [(child, variables) for child in element]
        if element.tag == "use" and (target := originals.local(element.get("href", ""))) is not None:
            copies.append(instance := copy.deepcopy(target))
            element.set("href", name_copy(document, instance))
            pending.append((instance, variables))
    document.root.append(copies)
    if has_variables and not {"clip-path", "mask", *MARKERS}.isdisjoint(document.features):
        check_expansion(document)  # a variable can hold a reference


def name_copy(document: Document, instance: Element) -> str:
    """References from within a copy still lead to the originals, so its own ids go."""
    etree.strip_attributes(instance, "id")
    return document.name(instance)
