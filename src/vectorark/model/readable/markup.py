"""Write slots as SVG elements."""

from collections.abc import Iterable

import numpy as np

from vectorark.kernels import Array
from vectorark.model.readable.page import hex_colour, page
from vectorark.model.readable.slots import KINDS, Slots


def svgs_of(slots: Slots) -> list[str]:
    """One SVG for each picture, of the slots' likeliest choices."""
    fields = [field.detach().cpu().double().numpy() for field in slots.decided()]
    return [_svg(dict(zip(Slots._fields, own, strict=True))) for own in zip(*fields, strict=True)]


def _svg(fields: dict[str, Array]) -> str:
    written = (slot for slot in np.argsort(fields["order"], kind="stable") if fields["presence"][slot])
    return page(_element({name: field[slot] for name, field in fields.items()}) for slot in written)


def _element(slot: dict[str, Array]) -> str:
    kind, colour = KINDS[slot["kinds"].argmax()], hex_colour(slot["colour"])
    paint = f'fill="{colour}"'
    if kind == "rect":
        left, top, right, bottom = slot["rect"].round(1)
        shape = _numbers(x=left, y=top, width=right - left, height=bottom - top)
    elif kind == "circle":
        shape = _numbers(**dict(zip(("cx", "cy", "r"), slot["circle"], strict=True)))
    elif kind == "polygon":
        shape = f'points="{_points(slot["triangle"])}"'
    else:
        shape = f'd="M{_points(slot["path"][:1])} C{_points(slot["path"][1:4])} C{_points(slot["path"][4:])}"'
        pen = f'stroke-width="{_number(slot["stroke_width"])}" stroke-linecap="round" stroke-linejoin="round"'
        paint = f'fill="none" stroke="{colour}" {pen}'
    opacity = _number(slot["opacity"], 2)
    return f"<{kind} {shape} {paint}" + ("/>" if opacity == "1" else f' opacity="{opacity}"/>')


def _numbers(**values: float) -> str:
    return " ".join(f'{name}="{_number(value)}"' for name, value in values.items())


def _points(points: Iterable[Array]) -> str:
    return " ".join(f"{_number(x)},{_number(y)}" for x, y in points)


def _number(value: float | Array, decimals: int = 1) -> str:
    return f"{round(float(value), decimals) + 0:g}"
