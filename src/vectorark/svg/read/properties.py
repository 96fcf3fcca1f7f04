"""The properties that change a picture: how each is parsed, and its initial value. A parser gives None for bad text."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from vectorark.rejection import Reason, Rejected
from vectorark.svg.drawing import CAPS, JOINS
from vectorark.svg.read.colours import Colour, parse_colour
from vectorark.svg.read.lengths import Quantity, is_length, parse_length, parse_number, parse_quantities
from vectorark.svg.read.transforms import parse_transform

MARKERS = "marker-start", "marker-mid", "marker-end"
COLOURED = "fill", "stroke", "color", "stop-color", "flood-color", "background-color"
_URL = re.compile(r"""url\(\s*+(?:"([^"]*)"|'([^']*)'|([^\s"'()]*+))\s*+\)\s*(.*)""", re.IGNORECASE | re.DOTALL)
_PAINT_WORDS = {word.lower(): word for word in ("none", "currentColor", "context-fill", "context-stroke")}
FONT_SIZES = {"xx-small": "9", "x-small": "10", "small": "13", "medium": "16", "large": "18", "x-large": "24"}
FONT_SIZES |= {"xx-large": "32", "smaller": "83.33%", "larger": "120%"}
_DISPLAYS = "none inline block inline-block flex inline-flex grid list-item run-in compact marker table"


class Server(NamedTuple):
    """Paint that is a gradient or a pattern."""

    reference: str
    fallback: "Colour | str"


def split_url(text: str) -> tuple[str, str] | None:
    """What a leading `url()` names, and the words after it."""
    match = _URL.fullmatch(text)
    return match and (match[1] or match[2] or match[3] or "", match[4])


def _colour_or_word(text: str) -> Colour | str | None:
    return _PAINT_WORDS.get(text.lower()) or parse_colour(text)


def _colour(text: str) -> Colour | str | None:
    colour = _colour_or_word(text)
    return None if isinstance(colour, str) and colour != "currentColor" else colour


def _paint(text: str) -> Server | Colour | str | None:
    if url := split_url(text):
        return Server(url[0], _colour_or_word(url[1] or "none") or "none")
    return _colour_or_word(text)


def _reference(text: str) -> str | None:
    """What `url()` names; empty for `none`."""
    url = split_url(text)
    return url[0] if url and not url[1] else "" if text.lower() == "none" else None


def _clip(text: str) -> str | None:
    return text if re.match(r"(?!url)[a-z]+\(|[a-z]+-box", text, re.IGNORECASE) else _reference(text)


def _mask(text: str) -> str | None:
    if (reference := _reference(text)) is None and (split_url(text) or "gradient(" in text):
        reason = Reason.GRADIENT if "gradient(" in text else Reason.UNSUPPORTED_STYLE
        raise Rejected(reason, f"only a plain url() can mask: {text[:80]!r}")
    return reference


def _filter(text: str) -> str | None:
    return text if "(" in text else "none" if text.lower() == "none" else None


def _display(text: str) -> str | None:
    if text.lower() == "contents":
        raise Rejected(Reason.UNSUPPORTED_STYLE, "display: contents is not evaluated")
    return _one_of(*_DISPLAYS.split())(text)


def _opacity(text: str) -> float | None:
    number = parse_number(text)
    return None if number is None else min(max(number, 0.0), 1.0)


def _size(text: str) -> Quantity | None:
    length = parse_length(text)
    return length if length and length.number >= 0 else None


def _miter_limit(text: str) -> float | None:
    number = parse_number(text)
    return None if number is None or number < 0 else max(number, 1.0)


def _dashes(text: str) -> tuple[Quantity, ...] | None:
    if text.lower() == "none":
        return ()
    dashes = None if text.endswith(",") else parse_quantities(text)
    return dashes if dashes and all(is_length(dash) and dash.number >= 0 for dash in dashes) else None


def _paint_order(text: str) -> tuple[str, ...] | None:
    usual, words = ("fill", "stroke", "markers"), [] if text.lower() == "normal" else text.lower().split()
    return tuple(dict.fromkeys([*words, *usual])) if text and set(words) <= set(usual) else None


def _one_of(*words: str) -> Callable[[str], str | None]:
    return lambda text: text.lower() if text.lower() in words else None


def _any(text: str) -> str | None:
    return text or None


# name: (parser, initial value)
INHERITED: dict[str, tuple[Callable[[str], Any], str]] = {
    "color": (_colour, "black"),
    "fill": (_paint, "black"),
    "fill-opacity": (_opacity, "1"),
    "fill-rule": (_one_of("nonzero", "evenodd"), "nonzero"),
    "clip-rule": (_one_of("nonzero", "evenodd"), "nonzero"),
    "stroke": (_paint, "none"),
    "stroke-opacity": (_opacity, "1"),
    "stroke-width": (_size, "1"),
    "stroke-linecap": (_one_of(*CAPS), "butt"),
    "stroke-linejoin": (_one_of(*JOINS), "miter"),
    "stroke-miterlimit": (_miter_limit, "4"),
    "stroke-dasharray": (_dashes, "none"),
    "stroke-dashoffset": (parse_length, "0"),
    "paint-order": (_paint_order, "normal"),
    "marker-start": (_reference, "none"),
    "marker-mid": (_reference, "none"),
    "marker-end": (_reference, "none"),
    "visibility": (_one_of("visible", "hidden", "collapse"), "visible"),
    "color-interpolation": (_one_of("auto", "srgb", "linearrgb"), "sRGB"),
    "color-interpolation-filters": (_one_of("auto", "srgb", "linearrgb"), "linearRGB"),
    "writing-mode": (_any, "horizontal-tb"),
    "font-size": (lambda text: _size(FONT_SIZES.get(text.lower(), text)), "16"),
}
NOT_INHERITED: dict[str, tuple[Callable[[str], Any], str]] = {
    "display": (_display, "inline"),
    "opacity": (_opacity, "1"),
    "overflow": (_one_of("visible", "auto", "hidden", "scroll", "clip"), "visible"),
    "clip-path": (_clip, "none"),
    "mask": (_mask, "none"),
    "mask-type": (_one_of("luminance", "alpha"), "luminance"),
    "filter": (_filter, "none"),
    "stop-color": (_colour, "black"),
    "stop-opacity": (_opacity, "1"),
    "flood-color": (_colour, "black"),
    "flood-opacity": (_opacity, "1"),
    "vector-effect": (_one_of("none", "non-scaling-stroke"), "none"),
    "transform": (lambda text: None if parse_transform(text) is None else text, "none"),
    "transform-origin": (_any, "0 0"),
    "transform-box": (_one_of("view-box", "border-box", "fill-box", "content-box", "stroke-box"), "view-box"),
}
# These count in style sheets and `style`, but not as attributes.
CSS_ONLY: dict[str, tuple[Callable[[str], Any], str]] = {
    "mix-blend-mode": (_any, "normal"),
    "mask-mode": (_one_of("match-source", "luminance", "alpha"), "match-source"),
    "isolation": (_one_of("auto", "isolate"), "auto"),
    "background-color": (_colour, "transparent"),
}
PROPERTIES = INHERITED | NOT_INHERITED | CSS_ONLY


@lru_cache(maxsize=8192)
def parse_property(name: str, text: str) -> Any:
    return PROPERTIES[name][0](text.strip())
