"""Numbers, angles and lengths with units."""

import math
import re
from functools import lru_cache
from typing import NamedTuple

from vectorark.rejection import Reason, Rejected
from vectorark.svg.read.limits import MAX_COORDINATE, MAX_LIST, Budget

NUMBER = r"[+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?"
_QUANTITY = re.compile(rf"({NUMBER})(%|[a-zA-Z]*)")
_QUANTITIES = re.compile(rf"(?>{NUMBER}(?:[a-zA-Z]+|%)?[\s,]*)*")

FONT_SIZE = 16.0
PIXELS = {"": 1, "px": 1, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4, "q": 96 / 101.6, "pt": 4 / 3, "pc": 16}
DEGREES = {"": 1, "deg": 1, "grad": 0.9, "rad": 180 / math.pi, "turn": 360}
VIEWER_UNITS = "vw", "vh", "vmin", "vmax", "lh"
FONT_SHARES = {"em": 1, "ex": 0.5, "ch": 0.5}


class Quantity(NamedTuple):
    number: float
    unit: str


@lru_cache(maxsize=8192)
def parse_quantities(text: str) -> tuple[Quantity, ...] | None:
    """A list of numbers with optional units, or None if the text is something else."""
    Budget(MAX_LIST, "characters in a list of numbers").spend(len(text))
    if not _QUANTITIES.fullmatch(text.strip()):
        return None
    quantities = tuple(Quantity(float(number), unit.lower()) for number, unit in _QUANTITY.findall(text))
    if any(abs(quantity.number) > MAX_COORDINATE for quantity in quantities):
        raise Rejected(Reason.BAD_GEOMETRY, f"a number in {text[:80]!r} is above {MAX_COORDINATE:g}")
    return quantities


def is_length(quantity: Quantity) -> bool:
    if quantity.unit in VIEWER_UNITS:
        raise Rejected(Reason.UNSUPPORTED_STYLE, f"the unit {quantity.unit} depends on the viewer")
    return quantity.unit in PIXELS or quantity.unit in FONT_SHARES or quantity.unit in ("%", "rem")


@lru_cache(maxsize=8192)
def parse_length(text: str) -> Quantity | None:
    quantities = parse_quantities(text)
    return quantities[0] if quantities and len(quantities) == 1 and is_length(quantities[0]) else None


def parse_number(text: str) -> float | None:
    """A plain number, or a percentage as a share of one."""
    quantity = parse_length(text)
    return None if quantity is None or quantity.unit not in ("", "%") else resolve(quantity, 1, FONT_SIZE)


def resolve(length: Quantity, whole: float, font_size: float) -> float:
    """In user units; a percentage is of `whole`."""
    number, unit = length
    if unit in PIXELS:
        return number * PIXELS[unit]
    if unit == "%":
        return number * whole / 100
    return number * (FONT_SIZE if unit == "rem" else font_size * FONT_SHARES[unit])
