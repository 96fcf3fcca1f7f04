"""Painted shapes on their way to a drawing, and how clips and group opacity are cut into them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from vectorark.kernels import Array
from vectorark.rejection import Rejected
from vectorark.svg import affine
from vectorark.svg.drawing import BUTT, MITER, PAINT, Geometry
from vectorark.svg.geometry import regions
from vectorark.svg.geometry.bounds import Box, curve_box, extent, ink_boxes, overlap, union
from vectorark.svg.geometry.regions import DIFFERENCE, INTERSECTION, Operation, Region, is_empty
from vectorark.svg.read.colours import Colour
from vectorark.svg.read.limits import MAX_CUTS, Budget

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

    def parts(self) -> Iterator["Layer"]:
        """The fill, then the stroke."""
        if self.fill:
            yield replace(self, pen=None)
        if self.pen:
            yield replace(self, fill=None)

    def as_fill(self) -> "Layer":
        """A layer of one part, with any stroke turned into its outline."""
        if not self.pen:
            return self
        outline = regions.stroke_outline(self.geometry, *self.pen[1:])
        return Layer(outline.geometry, self.pen.colour, None, outline.evenodd, self.blocker)


def faded(colour: Colour, opacity: float) -> Colour:
    return colour[0], colour[1], colour[2], colour[3] * opacity


def _as_bytes(colour: Colour | None) -> tuple[int, int, int, int]:
    return (colour[0], colour[1], colour[2], int(colour[3] * 255 + 0.5)) if colour else (0, 0, 0, 0)


def is_within(inner: Box, outer: Box, slack: float) -> bool:
    return max(outer[0] - inner[0], outer[1] - inner[1], inner[2] - outer[2], inner[3] - outer[3]) <= slack


class Cutter:
    """Boolean operations on one file's layers, within its limit."""

    def __init__(self) -> None:
        self.budget = Budget(MAX_CUTS, "boolean operations")

    def combine(self, a: Region, b: Region, operation: Operation) -> Region:
        self.budget.spend(1)
        return regions.combine(a, b, operation)

    def clip(self, layers: Sequence[Layer], region: Region) -> list[Layer]:
        """What lies inside the region. A layer that is wholly inside is left as it was drawn."""
        if is_empty(region):
            return []
        box, clipped = curve_box(region.geometry), []
        is_box = regions.is_rectangle(region)
        for layer in layers:
            if is_box and is_within(layer.box, box, SLACK * extent(layer.box)):
                clipped.append(layer)
            elif overlap(layer.box, box):
                parts = list(layer.parts())
                pieces = [piece for part in parts for piece in self._clip_part(part, region)]
                untouched = len(pieces) == len(parts) and all(a is b for a, b in zip(pieces, parts, strict=True))
                clipped += [layer] if untouched else pieces
        return clipped

    def _clip_part(self, part: Layer, region: Region) -> list[Layer]:
        area = part.as_fill()
        if regions.is_sliver(self.combine(area.region, region, DIFFERENCE), SLACK * extent(part.box)):
            return [part]
        return area.filling(self.combine(area.region, region, INTERSECTION))

    def fade(self, layers: Sequence[Layer], opacity: float) -> list[Layer]:
        """Group opacity, which applies after the layers are composited, as opacities of single layers."""
        parts = [part for layer in layers for part in layer.parts()]
        boxes = np.array([part.box for part in parts]).reshape(-1, 4)
        result = []
        for index, part in enumerate(parts):
            later = boxes[index + 1 :]
            touching = np.flatnonzero(((later[:, :2] < part.box[2:]) & (later[:, 2:] > part.box[:2])).all(axis=1))
            pieces = [(part, opacity)]
            for above in touching[::-1]:
                cover = parts[index + 1 + above].as_fill()
                pieces = [cut for piece, share in pieces for cut in self._under(piece, share, cover)]
            result += [piece.faded(share) for piece, share in pieces]
        return result

    def _under(self, piece: Layer, opacity: float, cover: Layer) -> list[tuple[Layer, float]]:
        """Under a cover of alpha b, group opacity α leaves α(1 − b) / (1 − αb) for what lies below."""
        area = piece.as_fill()
        shared = self.combine(area.region, cover.region, INTERSECTION)
        if regions.is_sliver(shared, SLACK * extent(piece.box)):
            return [(piece, opacity)]
        assert cover.fill
        below = opacity * (1 - cover.fill[3]) / (1 - opacity * cover.fill[3])
        outside = [(layer, opacity) for layer in area.filling(self.combine(area.region, cover.region, DIFFERENCE))]
        return outside + [(layer, below) for layer in area.filling(shared) if below > 1 / 512]
