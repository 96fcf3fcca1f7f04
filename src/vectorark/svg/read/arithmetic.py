"""`calc()`, `min()`, `max()` and `clamp()`, folded into plain numbers with units."""

import math
import re
from collections.abc import Callable
from functools import partial

from vectorark.rejection import Reason, Rejected
from vectorark.svg.read.functions import check_length, closing_bracket, replace_calls
from vectorark.svg.read.lengths import DEGREES, NUMBER, PIXELS, Quantity, is_length, parse_quantities

Measure = Callable[[Quantity], float]

_ARITHMETIC = re.compile(r"(?<![\w-])(calc|min|max|clamp)\(", re.IGNORECASE)
_OPENING = re.compile(r"([a-z]*)\(", re.IGNORECASE)
_SUM = re.compile(r"\s+([+-])\s+")
_OPERAND = re.compile(rf"{NUMBER}(%|[a-z]*)")


def fold(text: str, measure: Measure | None = None) -> str:
    """The value with its arithmetic done. Unlike units can be added only if `measure` gives them in pixels."""
    while match := _ARITHMETIC.search(text):
        check_length(text)
        end = closing_bracket(text, match.end()) + 1
        folded = replace_calls(text[match.start() : end].lower(), _OPENING, partial(_call, measure))
        text = text[: match.start()] + folded + text[end:]
    return text


def _call(measure: Measure | None, name: str, arguments: list[str]) -> str:
    numbers, unit = _alike([_sum(argument, measure) for argument in arguments])
    match name, numbers:
        case "calc" | "", [value]:
            pass
        case "min" | "max", _:
            value = min(numbers) if name == "min" else max(numbers)
        case "clamp", [least, value, most]:
            value = max(least, min(value, most))
        case _:
            raise _unsupported(f"{name}()")
    if not math.isfinite(value):
        raise _unsupported("a result that is not finite")
    return f"{value!r}{unit}"


def _sum(text: str, measure: Measure | None) -> Quantity:
    parts = ["+", *_SUM.split(text)]
    numbers, unit = _alike([_product(term, measure) for term in parts[1::2]])
    return Quantity(sum(n if sign == "+" else -n for sign, n in zip(parts[::2], numbers, strict=True)), unit)


def _product(text: str, measure: Measure | None) -> Quantity:
    parts, value, unit = ["*", *re.split(r"\s*([*/])\s*", text)], 1.0, ""
    for operator, operand in zip(parts[::2], parts[1::2], strict=True):
        number, own = _operand(operand, measure)
        if (own and (unit or operator == "/")) or (operator == "/" and not number):
            raise _unsupported(text)
        value, unit = value * number if operator == "*" else value / number, unit or own
    return Quantity(value, unit)


def _operand(text: str, measure: Measure | None) -> Quantity:
    if not _OPERAND.fullmatch(text) or not (quantities := parse_quantities(text)):
        raise _unsupported(text)
    number, unit = quantities[0]
    if unit and unit in PIXELS:
        return Quantity(number * PIXELS[unit], "px")
    if unit and unit in DEGREES:
        return Quantity(number * DEGREES[unit], "deg")
    return Quantity(measure(quantities[0]), "px") if measure and is_length(quantities[0]) and unit else quantities[0]


def _alike(quantities: list[Quantity]) -> tuple[list[float], str]:
    units = {unit for _, unit in quantities}
    if len(units) > 1 and units != {"", "px"}:
        raise _unsupported(f"a mix of {' and '.join(sorted(units))}")
    return [number for number, _ in quantities], max(units)


def _unsupported(what: str) -> Rejected:
    return Rejected(Reason.UNSUPPORTED_STYLE, f"CSS arithmetic is not evaluated for {what[:80]!r}")
