"""A drawing's paints to and from the dataset's `paints` column."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from vectorark.kernels import Array
from vectorark.pipeline.rows import Paint
from vectorark.svg.drawing import CAPS, JOINS, PAINT


def paint_column(paints: Array) -> list[Paint]:
    return [
        Paint(_hex(fill.tobytes()), _hex(stroke.tobytes()), width, CAPS[cap], JOINS[join], miter_limit)
        for fill, stroke, width, cap, join, miter_limit in paints.tolist()
    ]


def paints_of(column: Iterable[Mapping[str, Any]]) -> Array:
    records = [
        (_rgba(fill), _rgba(stroke), width, CAPS.index(cap), JOINS.index(join), miter_limit)
        for fill, stroke, width, cap, join, miter_limit in (Paint(**paint) for paint in column)
    ]
    return np.array(records, PAINT)


def _hex(rgba: bytes) -> str | None:
    return f"#{rgba.hex()}" if rgba[3] else None


def _rgba(colour: str | None) -> list[int]:
    return list(bytes.fromhex((colour or "#00000000")[1:]))
