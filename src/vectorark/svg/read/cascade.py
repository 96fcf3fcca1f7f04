"""Run the CSS cascade, and leave each element's winning values as plain, valid attributes."""

import re
from functools import lru_cache

from lxml import etree

from vectorark.rejection import Reason, Rejected
from vectorark.svg.read.colours import spell_colour
from vectorark.svg.read.document import Document, Element
from vectorark.svg.read.lengths import NUMBER, parse_length, resolve
from vectorark.svg.read.properties import CSS_ONLY, INHERITED, PROPERTIES, Server, parse_property
from vectorark.svg.read.sheets import Declaration, match_sheets, parse_style

VARIABLE_PREFIX = "custom-property-"  # `--name` cannot be an XML name

_COLOURED = ("fill", "stroke", "color", "stop-color", "background-color")
_RESVG_COLOUR = re.compile(r"#\w+|[a-z]+|rgb\(\d+, ?\d+, ?\d+\)")
_SIZED = ("rect", "image", "foreignObject")
_PLACED_BY_CSS = {"x": _SIZED, "y": _SIZED, "width": _SIZED, "height": _SIZED, "r": ("circle",), "d": ("path",)}
_PLACED_BY_CSS |= dict.fromkeys(("cx", "cy"), ("circle", "ellipse")) | dict.fromkeys(("rx", "ry"), ("rect", "ellipse"))
_UNSUPPORTED = ("translate", "rotate", "scale", "offset-path", "offset", "all", "zoom")
_CSS_PATH = re.compile(r"""path\(\s*["']([^"']*)["']\s*\)""")


def cascade(document: Document) -> None:
    """Afterwards there are no style sheets, and `style` holds only what has no attribute."""
    matched = match_sheets(document)
    etree.strip_elements(document.root, "style")
    for element in document.root.iter():
        for name, value in element.items():
            if name in CSS_ONLY:
                del element.attrib[name]
            elif name in PROPERTIES and spell(name, value) != value:
                del element.attrib[name]
                declare(document, element, name, value)
        style = element.attrib.pop("style", None)
        if style or matched:
            _apply(document, element, [*matched.get(element, ()), *parse_style(style or "")])


def _apply(document: Document, element: Element, declarations: list[Declaration]) -> None:
    for name, value, important in sorted(declarations, key=lambda declaration: declaration.important):
        if name.startswith("--"):
            element.set(VARIABLE_PREFIX + name.encode().hex(), value)
        elif name in PROPERTIES:
            declare(document, element, name, value)
        elif element.tag in _PLACED_BY_CSS.get(name, ()):
            if path := _CSS_PATH.fullmatch(value):
                element.set(name, path[1])
            elif "var(" in value or parse_length(value):
                element.set(name, value)
        elif name in _UNSUPPORTED and value not in ("none", "normal", "1"):
            raise Rejected(Reason.UNSUPPORTED_STYLE, f"the CSS property {name} is not evaluated")
        elif name == "animation" and value != "none":
            raise Rejected(Reason.ANIMATION, f"<{element.tag}> is animated by CSS")
        else:
            continue
        document.respelled |= important or name not in PROPERTIES or name.startswith("transform")
    if kept := [f"{name}:{element.get(name)}" for name in CSS_ONLY if name in element.attrib]:
        element.set("style", ";".join(kept))


def declare(document: Document, element: Element, name: str, value: str) -> None:
    """Set a property, unless the value is invalid: then the weaker declaration stands."""
    spelling, parent = spell(name, value), element.getparent()
    if spelling == "inherit" and name not in INHERITED:
        spelling = PROPERTIES[name][1] if parent is None else parent.get(name, PROPERTIES[name][1])
    document.respelled |= spelling != value
    if spelling is not None:
        element.set(name, spelling)


@lru_cache(maxsize=8192)
def spell(name: str, value: str) -> str | None:
    """The value as SVG 1.1 would write it, or None if it is invalid."""
    value, initial = value.strip(), PROPERTIES[name][1]
    if "var(" in value:
        return value
    word = value.lower()
    if word == "initial":
        return initial
    if word in ("unset", "revert"):
        return "inherit" if name in INHERITED else initial
    if word == "inherit" or (name, word) == ("color", "currentcolor"):
        return "inherit"
    parsed = parse_property(name, value)
    if parsed is None:
        return None
    if isinstance(parsed, Server):
        return value
    if name in _COLOURED and isinstance(parsed, tuple):
        return value if _RESVG_COLOUR.fullmatch(value) else spell_colour(parsed)
    if name.startswith(("stroke-", "font-")):
        return re.sub(rf"{NUMBER}(rem|q|ch)\b", _in_pixels, word)
    return parsed if isinstance(parsed, str) and parsed.lower() == word else value


def _in_pixels(match: re.Match[str]) -> str:
    length = parse_length(match[0])
    assert length
    return repr(resolve(length, 0, 16))
