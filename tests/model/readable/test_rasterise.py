import itertools

import numpy as np
import pytest
import torch

from vectorark.model.readable.losses import edges
from vectorark.model.readable.markup import svgs_of
from vectorark.model.readable.page import picture_of
from vectorark.model.readable.rasterise import rasterise
from vectorark.model.readable.slots import KINDS, Slots


def random_slots(pictures, count, seed=0):
    """They overlap, reach past the page, and are undecided."""
    generator = torch.Generator().manual_seed(seed)

    def between(low, high, *shape):
        return low + (high - low) * torch.rand(pictures, count, *shape, generator=generator, dtype=torch.float64)

    centre, half = between(20, 108, 2), between(4, 30, 2)
    return Slots(
        presence=between(0.4, 0.95),
        kinds=between(-1, 1, 4).softmax(-1),
        order=between(0, 1),
        rect=torch.cat([centre - half, centre + half], -1),
        circle=torch.cat([centre, half[..., :1]], -1),
        triangle=centre[..., None, :] + between(-40, 40, 3, 2),
        path=centre[..., None, :] + between(-12, 12, 7, 2).cumsum(-2),
        stroke_width=between(2, 14),
        colour=between(0, 1, 3),
        opacity=between(0.5, 1),
    )


def only(kind, slots):
    return slots._replace(kinds=torch.eye(4).to(slots.kinds)[KINDS.index(kind)].expand_as(slots.kinds))


@pytest.mark.parametrize("kind", [*KINDS, None])
def test_the_picture_is_resvgs_of_the_written_svg(kind):
    slots = random_slots(4, 6).decided()
    slots = only(kind, slots) if kind else slots
    raster, svgs = rasterise(slots, pieces=16), svgs_of(slots)
    assert [svg.count(f"<{kind} " if kind else "/>") for svg in svgs] == slots.presence.sum(1).tolist()
    error = np.abs(raster.mean.permute(0, 2, 3, 1).numpy() - np.stack([picture_of(svg) for svg in svgs]) / 255)
    assert error.mean() < 0.002
    assert error.max() < 0.3  # on an edge, which resvg samples four times down a pixel
    assert raster.variance.abs().max() < 1e-12


def test_a_smaller_picture_is_the_large_one_shrunk():
    slots = random_slots(4, 6).decided()
    shrunk = torch.nn.functional.avg_pool2d(rasterise(slots).mean, 2)
    assert (rasterise(slots, 64).mean - shrunk).abs().mean() < 0.002


def test_mean_variance_and_effect_are_those_of_every_possible_drawing():
    slots = random_slots(1, 3)
    slots = slots._replace(rect=slots.rect / 4 + 40, circle=slots.circle / 4 + 24)  # so that they overlap more
    choices = torch.tensor(list(itertools.product(range(5), repeat=3)))  # 4 is absent
    chances = torch.cat([slots.kinds[0] * slots.presence[0, :, None], 1 - slots.presence[0, :, None]], 1)
    weights = chances[torch.arange(3), choices].prod(1)[:, None, None, None]
    every = Slots(*(field.expand(len(choices), *field.shape[1:]) for field in slots))
    every = every._replace(presence=(choices < 4).double(), kinds=torch.eye(4).double()[choices % 4])
    pictures, raster = rasterise(every, 16).mean, rasterise(slots, 16)

    mean = (weights * pictures).sum(0)
    torch.testing.assert_close(raster.mean[0], mean, atol=2e-3, rtol=0)
    torch.testing.assert_close(raster.variance[0], (weights * (pictures - mean) ** 2).sum(0).mean(0), atol=1e-3, rtol=0)
    for slot in range(3):
        without = rasterise(every._replace(presence=every.presence * (torch.arange(3) != slot)), 16).mean
        effect = (weights * (pictures - without) ** 2).mean(1).sum() * 8**2 / slots.presence[0, slot]
        torch.testing.assert_close(raster.effect[0, slot], effect, atol=0, rtol=1e-3)


@pytest.mark.parametrize("field", [name for name in Slots._fields if name != "order"])
def test_gradients_match_finite_differences(field):
    slots = random_slots(2, 3)
    values = getattr(slots, field).requires_grad_()

    def draw(values):
        return rasterise(slots._replace(**{field: values}), 16)[:2]

    assert torch.autograd.gradcheck(draw, values, fast_mode=True)
    assert torch.autograd.grad(draw(values)[0].square().sum(), values)[0].abs().max() > 0


@pytest.mark.parametrize("kind", KINDS)
def test_an_element_of_no_size_draws_nothing_and_has_finite_gradients(kind):
    slots = only(kind, Slots(*(field.float() for field in random_slots(1, 2))))
    point = {name: torch.full_like(getattr(slots, name), 50.5) for name in ("rect", "circle", "triangle", "path")}
    point["circle"][..., 2] = 0
    slots = Slots(
        *(field.clone().requires_grad_() for field in slots._replace(**point, stroke_width=slots.opacity * 0))
    )
    raster = rasterise(slots)
    assert raster.mean.min() == 1
    (raster.mean.sum() + raster.variance.sum() + edges(raster.mean).sum()).backward()
    assert all(field.grad.isfinite().all() for field in slots if field.grad is not None)


def test_with_nothing_written_the_page_is_white():
    slots = random_slots(2, 3)._replace(presence=torch.zeros(2, 3).double())
    assert rasterise(slots, 16).mean.min() == 1
    assert picture_of(svgs_of(slots)[0]).min() == 255
