"""Score one prediction, in a supervised child."""

from typing import NamedTuple

from vectorark.metrics.measure import Measured, Reference, measure
from vectorark.metrics.protocols import Protocol


class Attempt(NamedTuple):
    reference: bytes
    reference_svg: bytes | None
    svg: str


def measure_row(row: Attempt, protocol: Protocol, pixels_only: bool) -> Measured:
    return measure(Reference(row.reference, row.reference_svg), row.svg.encode(), protocol, pixels_only)
