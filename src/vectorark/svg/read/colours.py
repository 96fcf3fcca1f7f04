"""CSS colours, in any syntax, as sRGB."""

import re

from tinycss2 import color3

# Red, green and blue from 0 to 255, and alpha from 0 to 1.
Colour = tuple[int, int, int, float]

BLACK: Colour = (0, 0, 0, 1.0)
_HEX = re.compile(r"#[0-9a-fA-F]{6}")
_ICC_COLOUR = re.compile(r"\s+icc-color\(.*\)$")  # SVG 1.1 puts the sRGB colour before it


def parse_colour(text: str) -> Colour | None:
    if _HEX.fullmatch(text):
        red, green, blue = bytes.fromhex(text[1:])
        return red, green, blue, 1.0
    text = _ICC_COLOUR.sub("", text)
    rgba = color3.parse_color(text)
    if not isinstance(rgba, tuple):
        from coloraide import Color  # slow to import, and few files need more than CSS 3

        match = Color.match(text, fullmatch=True)
        if match is None:
            return None
        colour = match.color.convert("srgb")
        rgba = (*colour.coords(nans=False), colour.alpha(nans=False))
    *channels, alpha = (min(max(value, 0.0), 1.0) for value in rgba)
    red, green, blue = (int(channel * 255 + 0.5) for channel in channels)
    return red, green, blue, alpha


def spell_colour(colour: Colour) -> str:
    return f"#{bytes([*colour[:3], round(colour[3] * 255)]).hex()}"
