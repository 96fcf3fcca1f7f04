import sys
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from torch import nn

from vectorark.metrics import lpips as ours
from vectorark.tables.errors import BuildError


def vgg_layers():
    layers, before = [], 3
    for width in (64, 64, 0, 128, 128, 0, 256, 256, 256, 0, 512, 512, 512, 0, 512, 512, 512, 0):
        layers += [nn.Conv2d(before, width, 3, padding=1), nn.ReLU()] if width else [nn.MaxPool2d(2)]
        before = width or before
    return layers


def alexnet_layers():
    layers = [nn.Conv2d(3, 64, 11, 4, 2), nn.ReLU(), nn.MaxPool2d(3, 2)]
    layers += [nn.Conv2d(64, 192, 5, padding=2), nn.ReLU(), nn.MaxPool2d(3, 2)]
    for before, width in (192, 384), (384, 256), (256, 256):
        layers += [nn.Conv2d(before, width, 3, padding=1), nn.ReLU()]
    return layers


@pytest.fixture(autouse=True)
def _unloaded():
    ours.load_lpips.cache_clear()
    yield
    ours.load_lpips.cache_clear()


@pytest.mark.parametrize(("net", "standardised"), [("vgg", False), ("vgg", True), ("alex", False)])
def test_agrees_with_the_lpips_package_on_the_same_weights(monkeypatch, net, standardised):
    """VGG has its real weights, and AlexNet seeded ones. The package takes only their containers from torchvision."""
    torch.manual_seed(0)
    model = nn.ModuleDict({"features": nn.Sequential(*(vgg_layers() if net == "vgg" else alexnet_layers()))})
    if net == "vgg":
        model.load_state_dict(ours.load_lpips(net)[0])
    else:
        monkeypatch.setattr(ours, "_backbone", lambda _: model.state_dict())
    models = SimpleNamespace(vgg16=lambda **_: model, alexnet=lambda **_: model)
    monkeypatch.setitem(sys.modules, "torchvision", SimpleNamespace(models=models))
    import lpips

    monkeypatch.setattr(lpips.pretrained_networks, "tv", models)
    first = np.random.default_rng(0).integers(0, 256, (3, 8, 8, 3), np.uint8).repeat(9, 1).repeat(9, 2)
    second = np.stack([first[0], np.roll(first[1], 3, axis=0), np.full_like(first[2], 255)])
    mean, std = torch.tensor([ours.MEAN, ours.STD] if standardised else [[0.5] * 3] * 2)[..., None, None]
    inputs = [(torch.from_numpy(pictures).permute(0, 3, 1, 2) / 255 - mean) / std for pictures in (first, second)]
    expected = lpips.LPIPS(net=net, verbose=False)(*inputs).detach().flatten().numpy()
    assert expected[0] == 0 < expected[1:].min()
    assert ours.lpips(first, second, net, standardised) == pytest.approx(expected, abs=1e-5)


def test_a_backbone_that_cannot_be_had_is_named(monkeypatch):
    monkeypatch.setattr(ours, "VGG", "not/a/name")
    with pytest.raises(BuildError, match="LPIPS needs the weights not/a/name"):
        ours.load_lpips("vgg")
