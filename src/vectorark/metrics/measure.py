"""All of one prediction's metrics that need no model. Run this in a supervised child: the SVG may be anyone's."""

from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from vectorark.metrics.chamfer import Contours
from vectorark.metrics.protocols import Protocol
from vectorark.metrics.rasters import drawn
from vectorark.metrics.readability import Readability, readability
from vectorark.metrics.scores import Score, score_failure, score_picture
from vectorark.polygon.text import count_tokens
from vectorark.raster.png import decode_png, encode_png
from vectorark.rejection import Rejected
from vectorark.svg.read.encoding import to_utf8


class Reference(NamedTuple):
    png: bytes  # pictures travel and wait compressed
    svg: bytes | None


class Measured(NamedTuple):
    png: bytes | None  # what was scored; None if the protocol leaves a failure out
    score: Score
    detail: str | None = None  # why it failed, or why it has no readability


def measure(reference: Reference, svg: bytes, protocol: Protocol, pixels_only: bool = False) -> Measured:
    """Raises `Rejected` if the SVG cannot be drawn. A renderer can draw more than the other metrics can read."""
    picture, detail = drawn(svg, protocol), None
    score = score_picture(decode_png(reference.png), picture, protocol)
    score = score._replace(tokens=count_tokens(to_utf8(svg).decode(errors="replace")))
    if not pixels_only:
        try:
            score = score._replace(readability=readability(svg))
        except Rejected as refusal:
            detail = f"no readability: {refusal}"
        with suppress(Rejected):
            if truth := reference.svg and _contours(reference.svg):
                score = score._replace(chamfer=truth.distance(Contours(svg, truth)))
    return Measured(encode_png(picture), score, detail)


def measure_failure(reference: Reference, cause: str, detail: str, protocol: Protocol) -> Measured:
    picture = decode_png(reference.png)
    page = None if protocol.failed_page is None else encode_png(np.full_like(picture, protocol.failed_page))
    return Measured(page, score_failure(picture, cause, protocol), detail)


def received(png: bytes | None, fields: dict[str, Any], detail: str | None) -> Measured:
    """A child sends nested records as dictionaries."""
    readable = fields["readability"]
    return Measured(png, Score(**fields)._replace(readability=Readability(**readable) if readable else None), detail)


_contours = lru_cache(1)(Contours)  # several predictions share a reference
