"""Rewrite what resvg misreads into plainer SVG that a browser draws the same. The walk reads the result too."""

import re
from collections.abc import Iterable

from lxml import etree

from vectorark.svg.read.document import Document, Element
from vectorark.svg.read.properties import MARKERS, split_url
from vectorark.svg.read.viewports import has_valid_aspect

GROUP_EFFECTS = "clip-path", "mask", "filter", "opacity"
_REFERRING = "fill", "stroke", "clip-path", "mask", "filter", *MARKERS
_CONDITIONS = "systemLanguage", "requiredExtensions", "requiredFeatures"
_EXTENSIONS = {"http://www.w3.org/1999/xhtml", "http://www.w3.org/1998/Math/MathML"}
_PLAIN_ID = re.compile(r"""[^\s"'()%]*""")


def rewrite(document: Document) -> None:
    """Afterwards there is no `symbol`, and an element whose conditions fail has `requiredExtensions`."""
    if "id" in document.features:
        _plain_references(document)
    if not document.features.isdisjoint(_CONDITIONS):
        _decide_conditions(document)
    if "preserveAspectRatio" in document.features:
        _drop_invalid_aspects(document)
    for element in list(document.root.iterdescendants("symbol", "svg", "marker", "use")):
        if element.tag == "symbol":
            _symbol_as_svg(document, element)
        if element.tag == "use":
            _lift_effects(document, element)
        else:
            _state_size(document, element)
            wrap_content(document, element, GROUP_EFFECTS if element.tag == "marker" else GROUP_EFFECTS[:3])


def wrap_content(document: Document, element: Element, names: Iterable[str]) -> Element | None:
    """Move these attributes, if there are any, to a new group around the element's children."""
    moved = {name: element.attrib.pop(name) for name in names if element.get(name) not in (None, "none", "1")}
    return group_children(document, element, moved) if moved else None


def group_children(document: Document, element: Element, attributes: dict[str, str]) -> Element:
    document.respelled = True
    children, group = list(element), etree.SubElement(element, "g", attributes)
    group.extend(children)
    return group


def _plain_references(document: Document) -> None:
    """resvg takes the last element with an id, not the first, and reads neither escapes nor odd characters."""
    named = document.root.xpath("//*[@id]")
    twins = {element.get("id") for element in named if document.ids.get(element.get("id")) is not element}
    if not twins and all(name.isascii() and _PLAIN_ID.fullmatch(name) for name in document.ids):
        return
    links = [
        (element, name, url, target)
        for element in document.root.iter()
        for name, value in element.items()
        if (url := (value.strip(), "") if name == "href" else name in _REFERRING and split_url(value))
        and (target := document.local(url[0])) is not None
    ]
    odd = dict.fromkeys(target for *_, url, target in links if url[0][1:] in twins or not _PLAIN_ID.fullmatch(url[0]))
    renamed = {target: document.name(target) for target in odd}
    for element, name, url, target in links:
        if target in renamed:
            element.set(name, renamed[target] if name == "href" else f"url({renamed[target]}) {url[1]}".strip())


def _decide_conditions(document: Document) -> None:
    """As an English browser does, which takes every `requiredFeatures` as met."""
    document.respelled = True
    for element in document.root.xpath(f"//*[{' or '.join(f'@{name}' for name in _CONDITIONS)}]"):
        languages, extensions, _ = (element.attrib.pop(name, None) for name in _CONDITIONS)
        spoken = languages is None or "en" in [tag.strip().lower().partition("-")[0] for tag in languages.split(",")]
        if not spoken or (extensions is not None and not set(extensions.split() or [""]) <= _EXTENSIONS):
            element.set("requiredExtensions", "unmet")


def _drop_invalid_aspects(document: Document) -> None:
    for element in document.root.iter("svg", "symbol", "marker"):
        if not has_valid_aspect(element.attrib):
            document.respelled = True
            del element.attrib["preserveAspectRatio"]


def _symbol_as_svg(document: Document, symbol: Element) -> None:
    document.respelled = True
    symbol.tag = "svg"
    symbol.addprevious(unseen := etree.Element("defs"))
    unseen.append(symbol)


def _state_size(document: Document, viewport: Element) -> None:
    """resvg does not clip to a viewport whose size is left to its default."""
    for side in ("width", "height"):
        if viewport.tag == "svg" and side not in viewport.attrib:
            document.respelled = True
            viewport.set(side, "100%")


def _lift_effects(document: Document, use: Element) -> None:
    """A `use` of a viewport becomes a group that has its place and its effects, around a bare `use`."""
    target = document.local(use.get("href", ""))
    if target is None or target.tag not in ("svg", "symbol") or use.getparent().tag == "clipPath":
        return
    if any(name in use.attrib for name in GROUP_EFFECTS[:3]):
        document.respelled = True
        offset = f"translate({use.attrib.pop('x', '0')},{use.attrib.pop('y', '0')})"
        use.set("transform", f"{use.get('transform', '').replace('none', '')} {offset}")
        use.tag = "g"
        etree.SubElement(use, "use", {n: use.attrib.pop(n) for n in ("href", "width", "height") if n in use.attrib})
