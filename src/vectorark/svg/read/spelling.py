"""A declared value as SVG 1.1 would write it, which is how both the walk and resvg come to read it."""

import re
from functools import lru_cache

from vectorark.svg.read.arithmetic import fold
from vectorark.svg.read.colours import is_legacy_colour, spell_colour
from vectorark.svg.read.document import Document, Element
from vectorark.svg.read.lengths import FONT_SIZE, NUMBER, parse_length, resolve
from vectorark.svg.read.properties import COLOURED, FONT_SIZES, INHERITED, PROPERTIES, Server, parse_property, split_url

LENGTHS = frozenset(("x", "y", "width", "height", "cx", "cy", "r", "rx", "ry", "x1", "y1", "x2", "y2"))
_NEWER_UNIT = re.compile(rf"(?<![0-9.])({NUMBER})(rem|q|ch)\b")
_CSS_PATH = re.compile(r"""path\(\s*["']([^"']*)["']\s*\)""")


def declare(document: Document, element: Element, name: str, value: str) -> None:
    """Set a property, unless the value is invalid: then the weaker declaration stands."""
    spelling = spell(name, value)
    if spelling == "inherit" and name not in INHERITED:
        parent = element.getparent()
        spelling = PROPERTIES[name][1] if parent is None else parent.get(name, PROPERTIES[name][1])
    document.respelled |= spelling != value
    if spelling is not None:
        element.set(name, spelling)
        document.features.add(name)
        if "var(" in spelling:
            document.features.add("var")


@lru_cache(maxsize=8192)
def spell(name: str, value: str) -> str | None:
    """None if the value is invalid."""
    value = re.sub(r"(?i)\bvar\(", "var(", value.strip())
    if "var(" in value:
        return value
    word = value.lower()
    if name == "d":
        return path[1] if (path := _CSS_PATH.fullmatch(value)) else "" if word == "none" else None
    if name not in PROPERTIES:
        return _spell_length(word) if "(" in word or parse_length(word) else None
    if word in ("initial", "unset", "revert"):
        return "inherit" if name in INHERITED and word != "initial" else PROPERTIES[name][1]
    if word == "inherit" or (name, word) == ("color", "currentcolor"):
        return "inherit"
    return _spell_property(name, fold(value))


def _spell_property(name: str, value: str) -> str | None:
    parsed = parse_property(name, value)
    if parsed is None:
        return None
    if isinstance(parsed, Server) or split_url(value):
        return f"url{value[3:]}"
    if name in COLOURED and isinstance(parsed, tuple):
        return value if is_legacy_colour(value) else spell_colour(parsed)
    if name.startswith(("stroke-", "font-")):
        return _spell_length(FONT_SIZES.get(value.lower(), value.lower()))
    if name.startswith("color-interpolation"):
        return value.lower().replace("rgb", "RGB")
    return parsed if isinstance(parsed, str) and parsed.lower() == value.lower() else value


def _spell_length(text: str) -> str:
    return _NEWER_UNIT.sub(_in_older_unit, text)


def _in_older_unit(match: re.Match[str]) -> str:
    length = parse_length(match[0])
    assert length
    return f"{length.number!r}ex" if length.unit == "ch" else repr(resolve(length, 0, FONT_SIZE))
