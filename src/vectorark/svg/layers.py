"""Painted shapes on their way to a drawing."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from vectorark.kernels import Array
from vectorark.rejection import Rejected
from vectorark.svg import affine
from vectorark.svg.drawing import BUTT, MITER, PAINT, Geometry
from vectorark.svg.geometry import regions
from vectorark.svg.geometry.bounds import Box, ink_boxes, union
from vectorark.svg.geometry.regions import Region, is_empty
from vectorark.svg.read.colours import Colour

SLACK = 2e-4  # ink that leaves a box by less than this share of its own size counts as inside


class Pen(NamedTuple):
    colour: Colour
    width: float
    cap: int
    join: int
    miter_limit: float


@dataclass(frozen=True)
class Layer:
    geometry: Geometry  # one shape
    fill: Colour | None = None
    pen: Pen | None = None
    evenodd: bool = False
    # Stands in for something that cannot be represented. The row is rejected only if the layer turns out to show.
    blocker: Rejected | None = None

    def paint(self) -> tuple:
        """A record of PAINT."""
        colour, *pen = self.pen or (None, 0.0, BUTT, MITER, 4.0)
        return _as_bytes(self.fill), _as_bytes(colour), *pen

    @cached_property
    def box(self) -> Box:
        return union(ink_boxes(self.geometry, np.array([self.paint()], PAINT)))

    @property
    def region(self) -> Region:
        return Region(self.geometry, self.evenodd)

    @property
    def alpha(self) -> float:
        """Of the fill."""
        return self.fill[3] if self.fill else 0.0

    def filling(self, region: Region) -> list["Layer"]:
        """This layer's fill on another region."""
        return [] if is_empty(region) else [Layer(region.geometry, self.fill, None, region.evenodd, self.blocker)]

    def faded(self, opacity: float) -> "Layer":
        pen = self.pen and self.pen._replace(colour=faded(self.pen.colour, opacity))
        return replace(self, fill=self.fill and faded(self.fill, opacity), pen=pen)

    def transformed(self, matrix: Array) -> "Layer":
        """The matrix must not stretch a stroke unevenly."""
        pen = self.pen and self.pen._replace(width=self.pen.width * affine.scale_of(matrix))
        return replace(self, geometry=self.geometry.transformed(matrix), pen=pen)

    def parts(self) -> list["Layer"]:
        """The fill, then the stroke."""
        return [replace(self, pen=None), replace(self, fill=None)] if self.fill and self.pen else [self]

    def as_fill(self) -> "Layer":
        """A layer of one part, with any stroke turned into its outline."""
        return self._outline if self.pen else self

    @cached_property
    def _outline(self) -> "Layer":
        assert self.pen
        outline = regions.stroke_outline(self.geometry, *self.pen[1:])
        return Layer(outline.geometry, self.pen.colour, None, outline.evenodd, self.blocker)


def faded(colour: Colour, opacity: float) -> Colour:
    return colour[0], colour[1], colour[2], colour[3] * opacity


def _as_bytes(colour: Colour | None) -> tuple[int, int, int, int]:
    return (colour[0], colour[1], colour[2], int(colour[3] * 255 + 0.5)) if colour else (0, 0, 0, 0)


def is_within(inner: Box, outer: Box, slack: float) -> bool:
    return max(outer[0] - inner[0], outer[1] - inner[1], inner[2] - outer[2], inner[3] - outer[3]) <= slack
