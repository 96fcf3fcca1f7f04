"""CSS colours, in any syntax, as sRGB."""

import re
from typing import Any

from tinycss2 import color3

from vectorark.rejection import Reason, Rejected
from vectorark.svg.read.functions import replace_calls
from vectorark.svg.read.limits import MAX_VALUE

# Red, green and blue from 0 to 255, and alpha from 0 to 1.
Colour = tuple[int, int, int, float]

BLACK: Colour = (0, 0, 0, 1.0)
_HEX = re.compile(r"#[0-9a-fA-F]{6}")
_LEGACY = re.compile(r"#\w+|rgb\(\d+, ?\d+, ?\d+\)")
_ICC_COLOUR = re.compile(r"\sicc-color\(.*\)$")  # SVG 1.1 puts the sRGB colour before it
_COMPUTED = re.compile(r"(light-dark|color-mix)\(")
_SHARE = re.compile(r"(?:([0-9.]+)%\s+)?(.*?)(?:\s+([0-9.]+)%)?", re.DOTALL)
# As Chromium shows them in its light scheme. Office programs export `windowText` and `window`.
_SYSTEM = {
    "#fff": "canvas field highlighttext window background menu infobackground",
    "#000": "canvastext buttontext buttonborder fieldtext marktext windowtext windowframe menutext infotext",
    "#efefef": "buttonface threedface buttonshadow",
    "#808080": "graytext",
    "#3367d1": "highlight",
    "#00e": "linktext",
    "#551a8b": "visitedtext",
    "#f00": "activetext",
    "#ff0": "mark",
}
_SYSTEM_COLOURS = {name: colour for colour, names in _SYSTEM.items() for name in names.split()}


def parse_colour(text: str) -> Colour | None:
    if _HEX.fullmatch(text):
        red, green, blue = bytes.fromhex(text[1:])
        return red, green, blue, 1.0
    if len(text) > MAX_VALUE:
        return None
    text = replace_calls(_ICC_COLOUR.sub("", text.lower()).strip(), _COMPUTED, _computed)
    if "(from " in text:
        raise Rejected(Reason.UNSUPPORTED_STYLE, f"relative colours are not evaluated: {text[:80]!r}")
    rgba = color3.parse_color(_SYSTEM_COLOURS.get(text, text))
    if not isinstance(rgba, tuple):
        if (colour := _any_colour(text)) is None:
            return None
        colour = colour.convert("srgb")
        rgba = (*colour.coords(nans=False), colour.alpha(nans=False))
    *channels, alpha = (min(value, 1.0) if value > 0 else 0.0 for value in rgba)
    red, green, blue = (int(channel * 255 + 0.5) for channel in channels)
    return red, green, blue, alpha


def _any_colour(text: str) -> Any:
    from coloraide import Color  # slow to import, and few files need more than CSS 3

    if re.search(r"[0-9]e\+?[0-9]{2}|(?<![0-9.])[0-9]{10}", text):  # no channel is so large, and its powers overflow
        return None
    match = Color.match(_SYSTEM_COLOURS.get(text, text), fullmatch=True)
    return match and match.color


def _computed(name: str, arguments: list[str]) -> str:
    """draw.io gives every colour as `light-dark()`. Pictures are read in the light scheme."""
    if name == "light-dark" and "currentcolor" not in arguments[0]:
        return arguments[0]
    try:
        (_, space), first, second = arguments[0].split(), *map(_ingredient, arguments[1:])
        share = first[1] if first[1] is not None else 0.5 if second[1] is None else 1 - second[1]
        other = 1 - share if second[1] is None else second[1]
        mixed = first[0].mix(second[0], other / (share + other), space=space, premultiplied=True)
        return mixed.set("alpha", mixed.alpha() * min(share + other, 1)).to_string(color=True, fit=False)
    except (ValueError, ZeroDivisionError):
        raise Rejected(Reason.UNSUPPORTED_STYLE, f"{name}({', '.join(arguments)[:80]}) is not evaluated") from None


def _ingredient(text: str) -> tuple[Any, float | None]:
    """A colour to mix, and its share if that is stated."""
    match = _SHARE.fullmatch(text)
    if not match or (colour := _any_colour(match[2])) is None:
        raise ValueError(text)
    return colour, float(share) / 100 if (share := match[1] or match[3]) else None


def is_legacy_colour(text: str) -> bool:
    """Whether every renderer reads it."""
    return bool(_LEGACY.fullmatch(text)) or (text.isalpha() and text.islower() and bool(color3.parse_color(text)))


def spell_colour(colour: Colour) -> str:
    return f"#{bytes([*colour[:3], round(colour[3] * 255)]).hex()}"
