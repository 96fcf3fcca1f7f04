"""How clips and group opacity are cut into layers."""

from collections.abc import Iterator, Sequence

import numpy as np

from vectorark.kernels import Array
from vectorark.svg.drawing import concatenate
from vectorark.svg.geometry import regions
from vectorark.svg.geometry.bounds import curve_box, extent, overlap
from vectorark.svg.geometry.regions import DIFFERENCE, INTERSECTION, UNION, Operation, Region, is_empty
from vectorark.svg.layers import SLACK, Layer, is_within
from vectorark.svg.read.limits import MAX_CUTS, Budget

MAX_JOINED = 200  # segments; to join a long chain of shapes, one at a time, would take quadratic time


class Cutter:
    """Boolean operations on one file's layers, within its limit."""

    def __init__(self) -> None:
        self.budget = Budget(MAX_CUTS, "boolean operations")

    def combine(self, a: Region, b: Region, operation: Operation) -> Region:
        self.budget.spend(_cost(a) + _cost(b))
        return regions.combine(a, b, operation)

    def unite(self, parts: Sequence[Region]) -> Region:
        """Half by half, so that no part is cut more than log n times. Halves that lie apart need no cut."""
        parts = [part for part in parts if not is_empty(part)]
        if len(parts) < 2:
            return parts[0] if parts else regions.NOTHING
        a, b = self.unite(parts[: len(parts) // 2]), self.unite(parts[len(parts) // 2 :])
        if a.evenodd != b.evenodd or is_empty(a) or is_empty(b) or _touch(a, b):
            return self.combine(a, b, UNION)
        both = concatenate([a.geometry, b.geometry])
        return Region(both._replace(shape_starts=both.shape_starts[::2].copy()), a.evenodd)

    def clip(self, layers: Sequence[Layer], region: Region) -> list[Layer]:
        """What lies inside the region. A layer that is wholly inside is left as it was drawn."""
        if is_empty(region):
            return []
        box, is_box = curve_box(region.geometry), regions.is_rectangle(region)
        inside = [is_box and is_within(layer.box, box, SLACK * extent(layer.box)) for layer in layers]
        kept = [(layer, whole) for layer, whole in zip(layers, inside, strict=True) if whole or overlap(layer.box, box)]
        self.budget.foresee(sum(_cost(layer.region) + _cost(region) for layer, whole in kept if not whole))
        return [piece for layer, whole in kept for piece in ([layer] if whole else self._clip_layer(layer, region))]

    def _clip_layer(self, layer: Layer, region: Region) -> list[Layer]:
        pieces, untouched = [], True
        for part in layer.parts():
            area = part.as_fill()
            if regions.is_sliver(self.combine(area.region, region, DIFFERENCE), SLACK * extent(part.box)):
                pieces.append(part)
            else:
                pieces, untouched = pieces + area.filling(self.combine(area.region, region, INTERSECTION)), False
        return [layer] if untouched else pieces

    def fade(self, layers: Sequence[Layer], opacity: float) -> list[Layer]:
        """Group opacity, which applies after the layers are composited, as opacities of single layers."""
        parts = [part for layer in layers for part in layer.parts()]
        aboves, result = self._above(parts), []
        for part, above in zip(parts, aboves, strict=True):
            if above and (joined := self._joined(part, parts[above[0]])):
                parts[above[0]], aboves[above[0]] = joined, sorted({*aboves[above[0]], *above[1:]})
            else:
                result += self._faded_under(part, opacity, [parts[index].as_fill() for index in above])
        return result

    def _joined(self, part: Layer, cover: Layer) -> Layer | None:
        """Two that overlap in one opaque colour, as one area. Cut apart, they would show a seam."""
        below, above = part.as_fill(), cover.as_fill()
        is_small = len(below.geometry.segments) < MAX_JOINED
        if below.fill != above.fill or below.alpha < 1 or part.blocker or cover.blocker or not is_small:
            return None
        if regions.is_sliver(self.combine(below.region, above.region, INTERSECTION), SLACK * extent(part.box)):
            return None
        return next(iter(above.filling(self.combine(below.region, above.region, UNION))), None)

    def _faded_under(self, part: Layer, opacity: float, covers: Sequence[Layer]) -> list[Layer]:
        opaque = self.unite([cover.region for cover in covers if cover.alpha == 1])
        pieces = [(part, opacity)]
        for region, alpha in [(opaque, 1.0), *((cover.region, cover.alpha) for cover in covers if cover.alpha < 1)]:
            pieces = [cut for piece, share in pieces for cut in self._under(piece, share, region, alpha)]
        return [piece.faded(share) for piece, share in pieces]

    def _above(self, layers: Sequence[Layer]) -> list[list[int]]:
        """For each layer, the later ones whose boxes overlap its own."""
        above: list[list[int]] = [[] for _ in layers]
        if len(layers) > 1:
            for pairs, (lower, upper) in enumerate(_overlapping(np.array([layer.box for layer in layers]))):
                self.budget.foresee(pairs / 2)
                above[lower].append(upper)
        return [sorted(indices) for indices in above]

    def _under(self, piece: Layer, opacity: float, cover: Region, alpha: float) -> list[tuple[Layer, float]]:
        """Under a cover of alpha b, group opacity α leaves α(1 − b) / (1 − αb) for what lies below."""
        if is_empty(cover):
            return [(piece, opacity)]
        area = piece.as_fill()
        shared = self.combine(area.region, cover, INTERSECTION)
        if regions.is_sliver(shared, SLACK * extent(piece.box)):
            return [(piece, opacity)]
        below = opacity * (1 - alpha) / (1 - opacity * alpha)
        outside = [(layer, opacity) for layer in area.filling(self.combine(area.region, cover, DIFFERENCE))]
        return outside + [(layer, below) for layer in area.filling(shared) if below > 1 / 512]


def _cost(region: Region) -> float:
    """An operand's share of the budget: an operation on two small ones counts as about one."""
    return 0.5 + len(region.geometry.segments) / 100


def _touch(a: Region, b: Region) -> bool:
    first, second = curve_box(a.geometry), curve_box(b.geometry)
    return first[0] <= second[2] and second[0] <= first[2] and first[1] <= second[3] and second[1] <= first[3]


def _overlapping(boxes: Array) -> Iterator[tuple[int, int]]:
    """The pairs of boxes that overlap, lower index first, by a sweep along the axis on which fewer do."""
    orders = [np.argsort(boxes[:, axis], kind="stable") for axis in (0, 1)]
    reaches = [np.searchsorted(boxes[order, axis], boxes[order, axis + 2]) for axis, order in enumerate(orders)]
    axis = int(reaches[1].sum() < reaches[0].sum())
    order, lows, highs = orders[axis], boxes[orders[axis], 1 - axis], boxes[orders[axis], 3 - axis]
    for rank, (index, end) in enumerate(zip(order.tolist(), reaches[axis].tolist(), strict=True)):
        near = slice(rank + 1, end)
        for other in order[near][(lows[near] < highs[rank]) & (highs[near] > lows[rank])].tolist():
            yield min(index, other), max(index, other)
