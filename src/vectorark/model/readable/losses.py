"""The paper's five losses. Each of the last three is a sigmoid of a mean, since that of a sum has no gradient."""

import torch
from torch import Tensor
from torch.nn.functional import interpolate

from vectorark.metrics.readability import COMPLEXITY, PATH_COMPLEXITY
from vectorark.model.readable.params import PAGE, LossParams
from vectorark.model.readable.rasterise import Raster
from vectorark.model.readable.slots import KINDS, Slots

_COSTS = [COMPLEXITY.get(kind, PATH_COMPLEXITY) for kind in KINDS]
_SHAKES = 32
_TINY = 1e-6


def losses(
    pictures: Tensor,
    latent: tuple[Tensor, Tensor],
    slots: Slots,
    raster: Raster,
    params: LossParams,
    generator: torch.Generator,
) -> dict[str, Tensor]:
    """Each loss's mean over the batch, before its weight, under the name of that weight."""
    return {
        "l2": l2(raster, pictures).mean(),
        "kl": kl(*latent).mean(),
        "sc": structural_consistency(slots, generator).mean(),
        "ea": element_appropriateness(slots, raster, params.complexity).mean(),
        "rr": redundancy(slots, raster, params.threshold).mean(),
    }


def l2(raster: Raster, pictures: Tensor) -> Tensor:
    """The expected squared error of a drawing that the slots write. The variance is what a blend of kinds costs."""
    size = raster.mean.shape[-1]
    target = interpolate(pictures, (size, size), mode="area")
    return (raster.mean - target).square().mean((1, 2, 3)) + raster.variance.mean((1, 2))


def kl(mean: Tensor, log_variance: Tensor) -> Tensor:
    """The divergence from a standard normal, in nats for each number of the latent."""
    return (mean.square() + log_variance.exp() - log_variance - 1).mean((1, 2, 3)) / 2


def structural_consistency(slots: Slots, generator: torch.Generator) -> Tensor:
    """Equation 4: the squared distance from each element to the next, in page sides.

    Sorting has no gradient, so the order is shaken several times, and the keys move towards the shakes that did best.
    Presence gets no gradient, as the easiest way to shorten the mean step would be to write each element twice.
    """
    written = (slots.presence > 0.5)[:, None]
    noise = torch.randn(len(written), _SHAKES, written.shape[-1], generator=generator).to(slots.order) * written
    order = (slots.order[:, None] + noise).masked_fill(~written, torch.inf).argsort(-1)
    centres = (slots.centres() / PAGE)[:, None].take_along_dim(order[..., None], 2)
    steps = centres.diff(dim=2).square().sum(-1) * written.take_along_dim(order, 2)[..., 1:]
    loss = (steps.sum(-1) / (written.sum(-1) - 1).clamp(min=1)).sigmoid()
    score = (noise * (slots.order - slots.order.detach())[:, None]).sum(-1)  # zero, with the log-density's gradient
    return (loss + (loss - loss.mean(1, keepdim=True)).detach() * score).mean(1)


def element_appropriateness(slots: Slots, raster: Raster, complexity: float) -> Tensor:
    """Equation 5, the mean of a Sobel edge map, plus a slot's expected `ess`, as edges cannot see kinds."""
    cost = (slots.presence * (slots.kinds @ slots.kinds.new_tensor(_COSTS))).mean(1)
    return (edges(raster.mean) + complexity * cost).sigmoid()


def edges(pictures: Tensor) -> Tensor:
    """The mean slope of the grey level by Sobel's filter, for each unit of the page."""
    grey = pictures.mean(1)
    across, down = grey[:, :, 2:] - grey[:, :, :-2], grey[:, 2:] - grey[:, :-2]
    across = across[:, 2:] + 2 * across[:, 1:-1] + across[:, :-2]
    down = down[:, :, 2:] + 2 * down[:, :, 1:-1] + down[:, :, :-2]
    return (across.square() + down.square() + _TINY).sqrt().mean((1, 2)) / 8 * grey.shape[-1] / PAGE


def redundancy(slots: Slots, raster: Raster, threshold: float) -> Tensor:
    """Equation 6, with the gradient taken along each element's log-opacity, where it equals the change on removal.

    Only presence answers for a shortfall. Otherwise the loss would also take away whatever hides a needless element.
    """
    shortfall = (1 - raster.effect.clamp(min=0).sqrt() / threshold).relu()
    return (slots.presence * shortfall).mean(1).sigmoid()


def indecision(slots: Slots) -> Tensor:
    """The mean entropy of a slot's choice of kind."""
    return (slots.presence.detach() * -(slots.kinds * (slots.kinds + _TINY).log()).sum(-1)).mean()
