"""The convolutional VAE. Its latent is a coarse grid, and each cell decodes to a few slots that stay near it."""

import math
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn.functional import interpolate, silu

from vectorark.model.readable.params import PAGE, ModelParams
from vectorark.model.readable.slots import Slots

_OUTPUTS = {"presence": 1, "kinds": 4, "rect": 4, "circle": 3, "triangle": 6, "path": 14, "stroke": 1, "paint": 4}
# What an untrained slot draws, in cells from its cell's centre.
_TRIANGLE = ((0, -0.3), (0.3, 0.3), (-0.3, 0.3))
_PATH = tuple((0, step / 15) for step in range(-3, 4))
_HALF_SIDE = 0.25


class ReadableVae(nn.Module):
    def __init__(self, params: ModelParams) -> None:
        super().__init__()
        self.params, width = params, params.width
        widths = [3, *(max(width >> level, 24) for level in range(params.levels - 1, 0, -1)), width]
        halvings = (layer for before, after in pairwise(widths) for layer in (_halving(before, after), nn.SiLU()))
        self.encoder = nn.Sequential(
            *halvings, *(_Block(width) for _ in range(params.blocks)), nn.Conv2d(width, 2 * params.latent, 1)
        )
        self.lift = nn.Conv2d(params.latent, width, 1)
        self.decoder = nn.Sequential(*(_Block(width) for _ in range(params.blocks)))
        self.head = nn.Conv2d(width, params.slots * sum(_OUTPUTS.values()), 1)
        nn.init.normal_(self.head.weight, std=0.1 / math.sqrt(width))
        # The best order depends on the whole page: on which of its slots are written.
        count = params.grid**2 * params.slots
        self.order = nn.Sequential(nn.Linear(count, 2 * width, bias=False), nn.Tanh(), nn.Linear(2 * width, count))
        nn.init.zeros_(self.order.get_parameter("2.bias"))

    def encode(self, pictures: Tensor) -> tuple[Tensor, Tensor]:
        """The latent's mean and log-variance, for (pictures, 3, height, width) from 0 to 1."""
        side = self.params.grid << self.params.levels
        ink = 1 - interpolate(pictures, (side, side), mode="bilinear", antialias=True)
        mean, log_variance = self.encoder(ink.contiguous(memory_format=torch.channels_last)).chunk(2, 1)
        return mean, (log_variance - 6).clamp(-20, 4)  # noise starts low, or it would drown an untrained encoder

    def decode(self, latent: Tensor) -> Slots:
        grid, slots = self.params.grid, self.params.slots
        features = self.decoder(self.lift(latent))
        outputs = self.head(features).permute(0, 2, 3, 1).reshape(len(latent), grid**2 * slots, -1)
        raw = dict(zip(_OUTPUTS, outputs.split(list(_OUTPUTS.values()), -1), strict=True))
        cell, steps = PAGE / grid, torch.arange(grid).to(outputs) + 0.5
        anchors = torch.cartesian_prod(steps, steps).flip(1).repeat_interleave(slots, 0)[:, None]

        def points(values: Tensor, start: tuple[tuple[float, float], ...] = ((0, 0),)) -> Tensor:
            return (anchors + values.new_tensor(start) + (values.unflatten(-1, (-1, 2)) / 3).tanh()) * cell

        def lengths(values: Tensor) -> Tensor:
            return (values + math.log(_HALF_SIDE / (1 - _HALF_SIDE))).sigmoid() * cell

        centre, half = points(raw["rect"][..., :2])[..., 0, :], lengths(raw["rect"][..., 2:])
        later = (torch.arange(slots).to(outputs) * 2).repeat(grid**2)  # or a cell's slots would share each shape
        presence = (2 * raw["presence"][..., 0] + 1 - later).sigmoid()
        return Slots(
            presence=presence,
            kinds=(2 * raw["kinds"]).softmax(-1),
            order=self.order(2 * presence.detach() - 1),
            rect=torch.cat([centre - half, centre + half], -1),
            circle=torch.cat([points(raw["circle"][..., :2])[..., 0, :], lengths(raw["circle"][..., 2:])], -1),
            triangle=points(raw["triangle"], _TRIANGLE),
            path=points(raw["path"], _PATH),
            stroke_width=2 * lengths(raw["stroke"][..., 0] - 0.5),
            colour=_share(raw["paint"][..., :3] - 1),
            opacity=_share(raw["paint"][..., 3] + 3),
        )


def sample(mean: Tensor, log_variance: Tensor, generator: torch.Generator) -> Tensor:
    """The noise is drawn on the CPU, so that a seed means the same on any device."""
    return mean + (log_variance / 2).exp() * torch.randn(mean.shape, generator=generator).to(mean)


def as_batch(pictures: Tensor) -> Tensor:
    """From (pictures, height, width, 3) bytes to what the encoder takes."""
    return pictures.permute(0, 3, 1, 2) / 255


class _Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.mix, self.back = nn.Conv2d(width, width, 3, padding=1), nn.Conv2d(width, width, 1)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.back(silu(self.mix(self.norm(features.movedim(1, -1)).movedim(-1, 1))))


def _halving(before: int, after: int) -> nn.Conv2d:
    layer = nn.Conv2d(before, after, 4, stride=2, padding=1)
    nn.init.kaiming_normal_(layer.weight)
    return layer


def _share(values: Tensor) -> Tensor:
    """A sigmoid that reaches 0 and 1, so that black is black and opaque is opaque. It keeps its gradient there."""
    stretched = 1.1 * values.sigmoid() - 0.05
    return stretched + (stretched.clamp(0, 1) - stretched).detach()
