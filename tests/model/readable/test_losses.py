import cv2
import numpy as np
import pytest
import torch

from vectorark.metrics.readability import readability
from vectorark.model.readable import losses
from vectorark.model.readable.markup import svgs_of
from vectorark.model.readable.rasterise import rasterise
from vectorark.model.readable.slots import Slots


def discs(*circles, kind=1):
    """Black circles, in this order. Each slot's path is a dot that draws the same."""
    circle = torch.tensor([circles], dtype=torch.float32)
    ones, centre = torch.ones(circle.shape[:2]), circle[..., None, :2]
    return Slots(
        presence=ones.clone(),
        kinds=torch.eye(4)[kind].expand(*ones.shape, 4),
        order=ones.cumsum(1) * 100,
        rect=centre.expand(-1, -1, 2, 2).flatten(2),
        circle=circle,
        triangle=centre.expand(-1, -1, 3, 2),
        path=centre.expand(-1, -1, 7, 2),
        stroke_width=2 * circle[..., 2],
        colour=torch.zeros_like(circle),
        opacity=ones,
    )


def test_kl_is_torchs():
    mean, log_variance = torch.randn(2, 3, 4, 2, 2, generator=torch.Generator().manual_seed(0))
    normal = torch.distributions.Normal
    expected = torch.distributions.kl_divergence(normal(mean, (log_variance / 2).exp()), normal(0, 1))
    torch.testing.assert_close(losses.kl(mean, log_variance), expected.mean((1, 2, 3)))


def test_l2_charges_for_a_blend_that_no_svg_can_write():
    slots = discs((64, 64, 30))
    faint = slots._replace(opacity=slots.opacity / 2)
    unsure, target = slots._replace(presence=slots.presence / 2), rasterise(faint).mean
    torch.testing.assert_close(rasterise(unsure).mean, target)
    assert losses.l2(rasterise(faint), target) == pytest.approx(0, abs=1e-7)
    assert losses.l2(rasterise(unsure), target) == pytest.approx(np.pi * 30**2 / 128**2 / 4, rel=0.02)


def test_structural_consistency_is_the_mean_squared_step_between_written_elements():
    slots = discs((0, 0, 5), (100, 100, 5), (64, 0, 5), (64, 32, 5))._replace(presence=torch.tensor([[1.0, 0, 1, 1]]))
    assert losses.structural_consistency(slots, torch.Generator()).logit() == pytest.approx((1 / 4 + 1 / 16) / 2, 1e-4)


def test_structural_consistency_learns_the_shortest_order():
    slots, generator = discs(*((x, 64, 5) for x in (64, 16, 112, 40, 88))), torch.Generator().manual_seed(0)
    slots = slots._replace(order=torch.zeros(1, 5, requires_grad=True))
    optimiser = torch.optim.Adam([slots.order], 0.1)
    for _ in range(100):
        optimiser.zero_grad()
        losses.structural_consistency(slots, generator).backward()
        optimiser.step()
    assert readability(svgs_of(slots)[0]).spi == pytest.approx(24 / np.hypot(128, 128), abs=0.002)


def test_edges_are_opencvs_sobel():
    picture = rasterise(discs((40, 50, 20), (90, 90, 9))).mean
    slopes = [cv2.Sobel(picture[0, 0].numpy(), cv2.CV_32F, dx, 1 - dx)[1:-1, 1:-1] for dx in (0, 1)]
    assert losses.edges(picture) == pytest.approx(np.hypot(*slopes).mean() / 8, rel=0.02)


def test_edges_alone_cannot_tell_a_circle_from_a_path_that_draws_it():
    def loss(kind, complexity):
        slots = discs((64, 64, 20), kind=kind)
        return losses.element_appropriateness(slots, rasterise(slots), complexity).logit().item()

    assert loss(3, complexity=0) == pytest.approx(loss(1, complexity=0), abs=1e-5)
    assert loss(3, complexity=1) - loss(1, complexity=1) == pytest.approx(3 - 1, abs=1e-4)


def test_redundancy_presses_on_the_hidden_element_alone():
    slots = discs((40, 40, 8), (40, 40, 20), (100, 100, 10))
    slots.presence.requires_grad_()
    losses.redundancy(slots, rasterise(slots), threshold=6).backward()
    assert slots.presence.grad[0, 0] > 0.05
    assert slots.presence.grad[0, 1:].tolist() == [0, 0]
