"""A differentiable rasteriser in batched torch, for elements whose kind and presence are still a matter of chance.

Painting is linear in each element's alpha, and slots choose independently. So the mean and the variance of every pixel
over all the drawings that the slots could write follow from a recurrence, and nothing is sampled or relaxed.
"""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import pad

from vectorark.model.readable import coverage
from vectorark.model.readable.params import PAGE
from vectorark.model.readable.slots import Slots

TILE = 4  # pixels a side. An element is drawn only on the tiles that its box touches
NEGLIGIBLE = 0.002  # an element that is less likely than this is not drawn


class Raster(NamedTuple):
    mean: Tensor  # (pictures, 3, size, size), on white
    variance: Tensor  # (pictures, size, size), the mean over the channels; zero for decided slots
    effect: Tensor  # (pictures, slots): the expected squared change of the 128 page on removal. It has no gradient


class _Pairs(NamedTuple):
    """Each slot with each tile that it touches: first every tile's lowest slot, then every tile's second, and so on."""

    slot: Tensor  # numbered through the batch
    tile: Tensor
    layers: list[int]  # how many pairs each of those layers has
    places: Tensor  # each tile's place within a layer. The deepest come first, so a layer's tiles start the one below


def rasterise(slots: Slots, size: int = PAGE, pieces: int = 4) -> Raster:
    """`size` is a multiple of TILE. Each Bézier segment is drawn as `pieces` straight lines."""
    pairs = _pairs(slots, size, pieces)
    alpha, alpha_squared = _alphas(slots, pairs, size, pieces)
    presence, colour = (_of(field, pairs.slot) for field in (slots.presence, slots.colour))
    first, second = alpha * presence, alpha_squared * presence
    passed, doubt = 1 - 2 * first + second, second - first.square()  # E[(1 − α)²] and Var α

    mean, variance = (alpha.new_full((*lead, TILE**2, len(pairs.places)), fill) for lead, fill in (((3,), 1), ((), 0)))
    means, variances, contrasts = [], [], []
    layers = (field.split(pairs.layers, -1) for field in (first, passed, doubt, colour))
    for own_alpha, own_passed, own_doubt, own_colour in zip(*layers, strict=True):
        parts = [own_alpha.shape[-1], mean.shape[-1] - own_alpha.shape[-1]]
        (mean, done_mean), (variance, done_variance) = mean.split(parts, -1), variance.split(parts, -1)
        means.append(done_mean)
        variances.append(done_variance)
        step = own_colour[:, None] - mean
        contrast = (step * step).sum(0) / 3
        contrasts.append(contrast + variance)
        mean, variance = mean + own_alpha * step, variance * own_passed + own_doubt * contrast

    with torch.no_grad():
        seen = (alpha_squared * torch.cat(contrasts, -1) * _from_above(passed, pairs.layers)).sum(0)
        effect = seen.new_zeros(slots.presence.numel()).index_add(0, pairs.slot, seen) * (PAGE / size) ** 2
    return Raster(
        _untiled(torch.cat([mean, *means[::-1]], -1), pairs, size),
        _untiled(torch.cat([variance, *variances[::-1]], -1)[None], pairs, size)[:, 0],
        effect.view_as(slots.presence),
    )


@torch.no_grad()
def _pairs(slots: Slots, size: int, pieces: int) -> _Pairs:
    unlikely = (slots.presence[..., None] * slots.kinds < NEGLIGIBLE)[..., None]
    low, high = (slots.boxes(pieces) * (size / PAGE)).unbind(-2)
    low, high = low.masked_fill(unlikely, torch.inf).amin(-2), high.masked_fill(unlikely, -torch.inf).amax(-2)
    starts = torch.arange(0, size, TILE, device=low.device)[:, None, None]
    spans = (low[:, None] < starts + TILE) & (high[:, None] > starts)  # (pictures, tiles a side, slots, x and y)
    order = slots.order.argsort(dim=1, stable=True)
    spans = spans.take_along_dim(order[:, None, :, None], 2)
    touches = (spans[:, :, None, :, 1] & spans[:, None, :, :, 0]).flatten(0, 2)
    tile, rank = touches.nonzero(as_tuple=True)
    depths = torch.bincount(tile, minlength=len(touches))
    layer = torch.arange(len(tile), device=tile.device) - (depths.cumsum(0) - depths)[tile]
    places = depths.argsort(descending=True, stable=True).argsort()
    picture, by_layer = tile // (size // TILE) ** 2, (layer * len(touches) + places[tile]).argsort()
    slot = picture * order.shape[1] + order[picture, rank]
    return _Pairs(slot[by_layer], tile[by_layer], torch.bincount(layer, minlength=1).tolist(), places)


def _alphas(slots: Slots, pairs: _Pairs, size: int, pieces: int) -> tuple[Tensor, Tensor]:
    """(pixels of a tile, pairs): the expected alpha, and its expected square, of a slot that is written."""
    side, scale = size // TILE, size / PAGE
    pixel = torch.arange(TILE**2, device=pairs.tile.device)[:, None]
    x = (pairs.tile % side * TILE + pixel % TILE + 0.5).to(slots.opacity)
    y = (pairs.tile // side % side * TILE + pixel // TILE + 0.5).to(slots.opacity)
    shapes: tuple[tuple[Callable[..., Tensor], list[Tensor]], ...] = (
        (coverage.rect, [slots.rect]),
        (coverage.circle, [slots.circle]),
        (coverage.triangle, [slots.triangle]),
        (coverage.stroke, [slots.polyline(pieces), slots.stroke_width]),
    )
    first = second = torch.zeros_like(x)
    for chance, (cover, fields) in zip(_of(slots.kinds, pairs.slot), shapes, strict=True):
        (likely,) = (chance * _of(slots.presence, pairs.slot) >= NEGLIGIBLE).nonzero(as_tuple=True)
        spread = likely.expand(TILE**2, -1)
        geometry = (_of(field * scale, pairs.slot[likely]) for field in fields)
        covered = torch.zeros_like(x).scatter(1, spread, cover(x.gather(1, spread), y.gather(1, spread), *geometry))
        first, second = first + (weighted := covered * chance), second + weighted * covered
    opacity = _of(slots.opacity, pairs.slot)
    return first * opacity, second * opacity.square()


def _of(field: Tensor, slot: Tensor) -> Tensor:
    """A field of the given slots, with the slots last."""
    return field.flatten(0, 1).index_select(0, slot).movedim(0, -1).contiguous()


def _from_above(passed: Tensor, layers: list[int]) -> Tensor:
    """For each pair, the product of `passed` over the pairs above it."""
    found, through = [], passed[:, :0]
    for layer in reversed(passed.split(layers, -1)):
        found.append(pad(through, (0, layer.shape[-1] - through.shape[-1]), value=1))
        through = found[-1] * layer
    return torch.cat(found[::-1], -1)


def _untiled(tiles: Tensor, pairs: _Pairs, size: int) -> Tensor:
    """From (channels, pixels of a tile, places) to (pictures, channels, size, size)."""
    side = size // TILE
    tiles = tiles.gather(2, pairs.places.expand_as(tiles)).view(len(tiles), TILE, TILE, -1, side, side)
    return tiles.permute(3, 0, 4, 1, 5, 2).reshape(-1, len(tiles), size, size)
