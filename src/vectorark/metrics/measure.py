"""All of one prediction's metrics that need no model. Run this in a supervised child: the SVG may be anyone's."""

from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from vectorark.metrics.chamfer import Contours
from vectorark.metrics.protocols import Protocol
from vectorark.metrics.rasters import drawn, packed, unpacked
from vectorark.metrics.readability import Readability, readability
from vectorark.metrics.scores import Score, score_failure, score_picture
from vectorark.polygon.text import count_tokens
from vectorark.rejection import Rejected
from vectorark.svg.read.encoding import to_utf8


class Reference(NamedTuple):
    png: bytes  # pictures travel and wait compressed
    svg: bytes | None


class Measured(NamedTuple):
    png: bytes | None  # what was scored; None if the protocol leaves a failure out
    score: Score


def measure(reference: Reference, svg: bytes, protocol: Protocol) -> Measured:
    """Raises `Rejected` if the SVG cannot be drawn."""
    picture = drawn(svg, protocol)
    score = score_picture(unpacked(reference.png), picture, protocol)
    score = score._replace(readability=readability(svg), tokens=count_tokens(to_utf8(svg).decode(errors="replace")))
    with suppress(Rejected):  # a renderer can draw more than can be read as contours
        if truth := reference.svg and _contours(reference.svg):
            score = score._replace(chamfer=truth.distance(Contours(svg, truth)))
    return Measured(packed(picture), score)


def measure_failure(reference: Reference, cause: str, protocol: Protocol) -> Measured:
    picture = unpacked(reference.png)
    page = None if protocol.failed_page is None else packed(np.full_like(picture, protocol.failed_page))
    return Measured(page, score_failure(picture, cause, protocol))


def received(png: bytes | None, fields: dict[str, Any]) -> Measured:
    """A child sends nested records as dictionaries."""
    return Measured(png, Score(**fields)._replace(readability=Readability(**fields["readability"])))


_contours = lru_cache(1)(Contours)  # several predictions share a reference
