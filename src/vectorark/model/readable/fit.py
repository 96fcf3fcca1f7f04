"""Train the VAE on pictures."""

import math
from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import interpolate

from vectorark.model.readable.losses import indecision, losses
from vectorark.model.readable.network import ReadableVae, as_batch, sample
from vectorark.model.readable.params import PAGE, FitParams, LossParams
from vectorark.model.readable.pictures import Pictures
from vectorark.model.readable.rasterise import rasterise
from vectorark.model.readable.slots import KINDS, Slots
from vectorark.tables.errors import BuildError

_WARMUP = 0.05
_SOFT_SIDE = 30  # that of a real SHAPES picture


def fit(model: ReadableVae, pictures: Pictures, loss: LossParams, params: FitParams) -> Iterator[dict[str, float]]:
    """Update `model` where it lies, and give each step's losses."""
    generator, device = torch.Generator().manual_seed(params.seed), model.head.weight.device
    optimiser = torch.optim.Adam(model.parameters(), params.learning_rate, betas=(0.9, 0.98), fused=True)
    for step in range(params.steps):
        progress = step / params.steps
        rows = torch.randint(len(pictures), (params.batch_size,), generator=generator).tolist()
        batch = as_batch(torch.from_numpy(np.stack([pictures[row] for row in rows])).to(device))
        latent = model.encode(_softened(batch, params.soften))
        slots = model.decode(sample(*latent, generator))
        curiosity = max(1 - progress / params.explore, 0) if params.explore else 0
        raster = rasterise(_exploring(slots, curiosity), params.sizes[int(progress * len(params.sizes))])
        terms = losses(batch, latent, slots, raster, loss, generator)
        weighted = [weight * term for name, term in terms.items() if (weight := getattr(loss, name))]
        total = torch.stack([*weighted, -params.entropy * curiosity * indecision(slots)]).sum()

        optimiser.zero_grad()
        total.backward()
        if not torch.nn.utils.clip_grad_norm_(model.parameters(), 1).isfinite():
            raise BuildError(f"the gradient is not finite at step {step + 1}; lower fit.learning_rate or the weights")
        rate = min((step + 1) / (_WARMUP * params.steps), 1) * (1 + math.cos(math.pi * progress)) / 2
        optimiser.param_groups[0]["lr"] = params.learning_rate * rate
        optimiser.step()
        yield {name: term.item() for name, term in terms.items()}


def _exploring(slots: Slots, curiosity: float) -> Slots:
    """Give every kind a chance. One that is never drawn cannot learn its geometry, and so is never worth choosing."""
    return slots._replace(
        kinds=slots.kinds + curiosity / 2 * (1 / len(KINDS) - slots.kinds),
        presence=slots.presence + curiosity / 20 * (1 - slots.presence),
    )


def _softened(batch: Tensor, share: float) -> Tensor:
    """Blur the first pictures as enlarging a SHAPES picture does. Their targets stay sharp."""
    if not (count := round(share * len(batch))):
        return batch
    small = interpolate(batch[:count], (_SOFT_SIDE, _SOFT_SIDE), mode="area")
    return torch.cat([interpolate(small, (PAGE, PAGE), mode="bilinear"), batch[count:]])
