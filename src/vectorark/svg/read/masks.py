"""Clip paths and masks, from the layers of their content to the regions that they let through."""

from collections.abc import Sequence

from vectorark.svg.geometry.regions import DIFFERENCE, INTERSECTION, NOTHING, UNION, Region, is_empty
from vectorark.svg.layers import Cutter, Layer

LUMINANCE = 0.2125, 0.7154, 0.0721


def clip_region(cutter: Cutter, content: Sequence[Layer]) -> Region:
    region = content[0].region if content else NOTHING
    for layer in content[1:]:
        region = cutter.combine(region, layer.region, UNION)
    return region


def mask_levels(cutter: Cutter, content: Sequence[Layer], by_alpha: bool) -> dict[int, Region]:
    """Regions that do not overlap, by how much each lets through, from 1 to 255."""
    levels: dict[int, Region] = {}
    for area in (part.as_fill() for layer in content for part in layer.parts()):
        if area.blocker:
            raise area.blocker
        assert area.fill
        *rgb, alpha = area.fill
        value = 255 if by_alpha else sum(weight * channel for weight, channel in zip(LUMINANCE, rgb, strict=True))
        pieces = [(level, cutter.combine(region, area.region, DIFFERENCE)) for level, region in levels.items()]
        fresh = area.region
        if alpha < 1:
            for level, region in levels.items():
                pieces.append(
                    (round(level + alpha * (value - level)), cutter.combine(region, area.region, INTERSECTION))
                )
                fresh = cutter.combine(fresh, region, DIFFERENCE)
        levels = {}
        for level, region in [*pieces, (round(value * alpha), fresh)]:
            if level and not is_empty(region):
                levels[level] = cutter.combine(levels[level], region, UNION) if level in levels else region
    return levels


def apply_mask(cutter: Cutter, layers: Sequence[Layer], levels: dict[int, Region]) -> list[Layer]:
    masked = []
    for level, region in levels.items():
        inside = cutter.clip(layers, region)
        masked += inside if level == 255 else cutter.fade(inside, level / 255)
    return masked
