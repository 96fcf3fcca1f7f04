"""Run the CSS cascade, and leave each element's winning values as plain, valid attributes."""

import re

from lxml import etree

from vectorark.rejection import Reason, Rejected
from vectorark.svg.read.declarations import Declaration, parse_style
from vectorark.svg.read.document import Document, Element
from vectorark.svg.read.lengths import parse_length
from vectorark.svg.read.properties import CSS_ONLY, PROPERTIES
from vectorark.svg.read.sheets import match_sheets
from vectorark.svg.read.spelling import LENGTHS, declare, spell
from vectorark.svg.read.transforms import INDIVIDUAL, as_function, is_attribute_syntax, is_css_syntax
from vectorark.svg.read.variables import set_variables

_SIZED = ("rect", "image", "foreignObject")
_PLACED_BY_CSS = {"x": _SIZED, "y": _SIZED, "width": _SIZED, "height": _SIZED, "r": ("circle",), "d": ("path",)}
_PLACED_BY_CSS |= dict.fromkeys(("cx", "cy"), ("circle", "ellipse")) | dict.fromkeys(("rx", "ry"), ("rect", "ellipse"))
_UNSUPPORTED = frozenset(("offset-path", "offset", "all", "zoom", "perspective"))
_UNSUPPORTED_ON_ROOT = re.compile("border(-radius)?|padding|box-shadow|background-image")
_NO_EFFECT = re.compile(r"none|normal|1|(0[a-z%]*+ ?)++((none|solid).*)?|medium( none.*)?|initial|unset")
_CHECKED = frozenset(PROPERTIES) | LENGTHS


def cascade(document: Document) -> None:
    """Afterwards there are no style sheets, and `style` holds only what has no attribute."""
    matched = match_sheets(document)
    for element in document.root.iter():
        attributes = dict(element.items())
        document.features.update(attributes)
        for name, value in attributes.items():
            if name in _CHECKED and not (name in LENGTHS and value[-1:].isdigit()) and not _is_plain(name, value):
                _mend_attribute(document, element, name, value)
        if "style" in attributes or matched:
            declarations = [*matched.get(element, ()), *parse_style(element.attrib.pop("style", ""))]
            _apply(document, element, declarations)
    etree.strip_elements(document.root, "style")


def _is_plain(name: str, value: str) -> bool:
    if name == "transform":
        return is_attribute_syntax(value)
    return name not in CSS_ONLY and value != "inherit" and "var(" not in value and spell(name, value) == value


def _mend_attribute(document: Document, element: Element, name: str, value: str) -> None:
    if name in LENGTHS and element.tag in ("text", "tspan"):  # these take lists
        return
    del element.attrib[name]
    if name == "transform":
        document.respelled = True
    elif name not in CSS_ONLY:
        declare(document, element, name, value)


def _apply(document: Document, element: Element, declarations: list[Declaration]) -> None:
    individual, variables = {}, {}
    for name, value, important in sorted(declarations, key=lambda declaration: declaration.important):
        if name in PROPERTIES:
            if name != "transform" or is_css_syntax(value):
                declare(document, element, name, value)
        elif name.startswith("--"):
            variables[name] = value
        elif element.tag in _PLACED_BY_CSS.get(name, ()):
            if not _lacks_unit(name, value):
                declare(document, element, name, value)
        elif name in INDIVIDUAL:
            individual[name] = as_function(name, value)
        elif name:
            _check_ignored(element, name, value)
            continue
        document.respelled |= important or name not in PROPERTIES or name.startswith("transform")
    if variables:
        set_variables(element, variables)
    if individual:
        functions = [*(individual.get(name, "") for name in INDIVIDUAL), element.get("transform", "")]
        declare(document, element, "transform", " ".join(function for function in functions if function != "none"))
    if kept := [f"{name}:{value}" for name in ("mix-blend-mode", "isolation") if (value := element.get(name))]:
        element.set("style", ";".join(kept))


def _lacks_unit(name: str, value: str) -> bool:
    """Only the properties that SVG added to CSS take a bare number."""
    length = parse_length(value) if name in ("width", "height") else None
    return length is not None and not length.unit and length.number != 0


def _check_ignored(element: Element, name: str, value: str) -> None:
    """Reject the properties that would change the picture, and that resvg ignores too."""
    if name == "animation" and "none" not in value.split():
        raise Rejected(Reason.ANIMATION, f"<{element.tag}> is animated by CSS")
    on_root = element.getparent() is None and _UNSUPPORTED_ON_ROOT.fullmatch(name)
    only_dark = name == "color-scheme" and "dark" in value and "light" not in value
    if only_dark or ((on_root or name in _UNSUPPORTED) and not _NO_EFFECT.fullmatch(value)):
        raise Rejected(Reason.UNSUPPORTED_STYLE, f"the CSS property {name}: {value[:80]} is not evaluated")
