"""Masks, from the layers of their content to the regions that they let through."""

from collections.abc import Sequence
from itertools import groupby

from vectorark.svg.cutter import Cutter
from vectorark.svg.geometry.regions import DIFFERENCE, INTERSECTION, Region, is_empty
from vectorark.svg.layers import Layer

LUMINANCE = 0.2125, 0.7154, 0.0721


def mask_levels(cutter: Cutter, content: Sequence[Layer], by_alpha: bool) -> dict[int, Region]:
    """Regions that do not overlap, by how much each lets through, from 1 to 255."""
    levels: dict[int, Region] = {}
    for colour, run in groupby((part.as_fill() for layer in content for part in layer.parts()), lambda area: area.fill):
        assert colour
        *rgb, alpha = colour
        value = 255 if by_alpha else sum(weight * channel for weight, channel in zip(LUMINANCE, rgb, strict=True))
        areas = [_region(area) for area in run]
        for area in [cutter.unite(areas)] if alpha == 1 else areas:
            levels = _painted(cutter, levels, area, value, alpha)
    return levels


def _region(area: Layer) -> Region:
    if area.blocker:
        raise area.blocker
    return area.region


def _painted(cutter: Cutter, levels: dict[int, Region], area: Region, value: float, alpha: float) -> dict[int, Region]:
    pieces, fresh = [(level, cutter.combine(region, area, DIFFERENCE)) for level, region in levels.items()], area
    if alpha < 1:
        for level, region in levels.items():
            pieces.append((round(level + alpha * (value - level)), cutter.combine(region, area, INTERSECTION)))
            fresh = cutter.combine(fresh, region, DIFFERENCE)
    by_level: dict[int, list[Region]] = {}
    for level, region in [*pieces, (round(value * alpha), fresh)]:
        if level and not is_empty(region):
            by_level.setdefault(level, []).append(region)
    return {level: cutter.unite(regions) for level, regions in by_level.items()}


def apply_mask(cutter: Cutter, layers: Sequence[Layer], levels: dict[int, Region]) -> list[Layer]:
    masked = []
    for level, region in levels.items():
        inside = cutter.clip(layers, region)
        masked += inside if level == 255 else cutter.fade(inside, level / 255)
    return masked
