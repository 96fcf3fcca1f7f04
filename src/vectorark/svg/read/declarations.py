"""CSS text into declarations, with shorthands taken apart."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import tinycss2

from vectorark.rejection import Reason, Rejected
from vectorark.svg.read.colours import parse_colour
from vectorark.svg.read.lengths import NUMBER
from vectorark.svg.read.limits import MAX_CSS_BYTES, Budget
from vectorark.svg.read.properties import MARKERS

_ALIASES = {"mask-image": "mask", "animation-name": "animation", "-webkit-transform": "transform"}
_ALIASES |= {"-webkit-clip-path": "clip-path", "-webkit-filter": "filter", "-webkit-mask": "mask"}
# Most `style` attributes have no string, comment, escape or `!important`, and need no tokeniser.
_PLAIN = re.compile(r"(?:[a-z-][a-z0-9-]*+:(?:[\w #.,%-]++|\([\w #.,%-]*+\))++(?:; *+|$))*+", re.ASCII)
_EMBEDDED = re.compile(r"(?<=base64,)[A-Za-z0-9+/=\s]{256,}")
_FONT_SIZE = re.compile(rf"(?:^|\s)({NUMBER}(?:%|(?!deg)[a-z]+)|(?:x+-)?(?:small|large)r?|medium)[\s/]")


class Declaration(NamedTuple):
    name: str  # empty for text that is no declaration
    value: str
    important: bool


def bounded_css(text: str, budget: Budget) -> str:
    """The text without the fonts and bitmaps in it, which are of no use here and are not counted."""
    text = _EMBEDDED.sub("", text)
    budget.spend(len(text))
    return text


@lru_cache(maxsize=1024)
def parse_style(text: str) -> tuple[Declaration, ...]:
    text = bounded_css(text.strip(), Budget(MAX_CSS_BYTES, "bytes of CSS"))
    if not _PLAIN.fullmatch(text):
        return tuple(parse_block(text))
    pairs = (part.partition(":") for part in text.split(";") if part)
    return tuple(item for name, _, value in pairs for item in _longhands(name.strip(), value.strip(), False))


def parse_block(block: Any) -> Iterator[Declaration]:
    """The declarations in a `style` attribute's text, or in a rule's tokens."""
    for node in tinycss2.parse_blocks_contents(block, skip_comments=True, skip_whitespace=True):
        if node.type == "declaration":
            name = node.name if node.name.startswith("--") else node.lower_name
            yield from _longhands(name, css_text(node.value), node.important)
        elif node.type == "error" or isinstance(block, str):
            yield Declaration("", "", False)
        else:
            raise Rejected(Reason.UNSUPPORTED_STYLE, "nested CSS rules are not evaluated")


def css_text(tokens: list) -> str:
    """Control characters, which escapes can spell, would not fit in an attribute."""
    try:
        text = tinycss2.serialize(token for token in tokens if token.type not in ("comment", "error"))
    except RecursionError:
        raise Rejected(Reason.TOO_DEEP, "CSS brackets are nested too deep") from None
    except TypeError:  # a stray bracket inside a function, which makes the whole value invalid
        return "?"
    return re.sub("[\0-\x1f\ud800-\udfff\ufffe\uffff]", " ", text).strip()


def _longhands(name: str, value: str, important: bool) -> list[Declaration]:
    if name == "marker":
        values = dict.fromkeys(MARKERS, value)
    elif name == "font":
        values = {"font-size": size[1]} if (size := _FONT_SIZE.search(value)) else {}
    elif name == "background":
        values = _background(value)
    elif name in _ALIASES:
        values = {_ALIASES[name]: value}
    else:
        return [Declaration(name, value, important)]
    return [Declaration("", "", False), *(Declaration(*longhand, important) for longhand in values.items())]


def _background(value: str) -> dict[str, str]:
    words = [css_text([token]) for token in tinycss2.parse_component_value_list(value)]
    if pictures := [word for word in words if word.startswith("url(") or "gradient(" in word]:
        return {"background-image": pictures[0]}
    colours = (
        word for word in words if word.startswith("var(") or word.lower() == "currentcolor" or parse_colour(word)
    )
    return {"background-color": next(colours, "transparent")}
