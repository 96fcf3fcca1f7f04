"""LPIPS 0.1 (Zhang et al., 2018), without torchvision. It needs the `train` extra.

The distance is Σ over layers of the mean, over places, of Σ weight·(difference of unit features)².
"""

from collections.abc import Iterator, Sequence
from functools import cache
from importlib.metadata import distribution
from itertools import groupby

import numpy as np
import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch.nn.functional import conv2d, max_pool2d

from vectorark.kernels import Array
from vectorark.metrics.weights import ALEXNET, TENSORS, VGG, fetch
from vectorark.tables.errors import BuildError

MEAN, STD = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
AT_ONCE = {"cpu": 1, "cuda": 8}  # one picture at 448 px fills a CPU's caches already

# For each compared layer: the pooling window before it, or 0, and its convolutions' places in torchvision's model.
_STAGES = {
    "vgg": ((0, (0, 2)), (2, (5, 7)), (2, (10, 12, 14)), (2, (17, 19, 21)), (2, (24, 26, 28))),
    "alex": ((0, (0,)), (3, (3,)), (3, (6,)), (0, (8,)), (0, (10,))),
}


@torch.inference_mode()
def lpips(first: Sequence[Array], second: Sequence[Array], net: str = "vgg", standardised: bool = False) -> Array:
    """The distance of each pair of uint8 RGB pictures. Raises `BuildError` if the backbone cannot be had.

    Neighbouring pairs with the same first picture share its features.
    """
    heads, distances = load_lpips(net)[1], np.zeros(len(first))
    differing = (index for index, pair in enumerate(zip(first, second, strict=True)) if not np.array_equal(*pair))
    for _, sharing in groupby(differing, lambda index: first[index].tobytes()):
        places, step = list(sharing), AT_ONCE[heads[0].device.type]
        reference = list(_features([first[places[0]]], net, standardised))
        for batch in (places[start : start + step] for start in range(0, len(places), step)):
            layers = _features([second[index] for index in batch], net, standardised)
            for a, b, head in zip(reference, layers, heads, strict=True):
                distances[batch] += (b.sub_(a).square_().mean(dim=(2, 3)) @ head).cpu().numpy()
    return distances


def _features(pictures: Sequence[Array], net: str, standardised: bool) -> Iterator[torch.Tensor]:
    """Each compared layer's, as unit vectors."""
    backbone, heads = load_lpips(net)
    mean, std = torch.tensor([MEAN, STD], device=heads[0].device)[..., None, None]
    x = torch.from_numpy(np.stack(pictures)).to(mean.device).permute(0, 3, 1, 2) / 255
    x = ((x - mean) / std + 1) / 2 if standardised else x
    x = (x - mean) / std
    for window, layers in _STAGES[net]:
        x = max_pool2d(x, window, 2) if window else x
        for layer in layers:
            weight, bias = backbone[f"features.{layer}.weight"], backbone[f"features.{layer}.bias"]
            stride, padding = (4, 2) if weight.shape[-1] == 11 else (1, weight.shape[-1] // 2)
            x = conv2d(x, weight, bias, stride, padding).relu_()
        yield x / (x.norm(dim=1, keepdim=True) + 1e-10)


@cache
def load_lpips(net: str) -> tuple[dict[str, torch.Tensor], list[torch.Tensor]]:
    """The backbone's convolutions, and the authors' linear heads, which torchmetrics ships."""
    device = "cuda" if torch.cuda.is_available() else "cpu"
    file = distribution("torchmetrics").locate_file(f"torchmetrics/functional/image/lpips_models/{net}.pth")
    heads = torch.load(str(file), map_location=device, weights_only=True)
    try:
        backbone = {name: value.to(device) for name, value in _backbone(net).items() if name.startswith("features.")}
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        source, cause = VGG if net == "vgg" else ALEXNET, str(error).strip().partition("\n")[0]
        raise BuildError(f"LPIPS needs the weights {source}, which cannot be had: {cause}") from error
    return backbone, [heads[f"lin{layer}.model.1.weight"].flatten() for layer in range(len(_STAGES[net]))]


def _backbone(net: str) -> dict[str, torch.Tensor]:
    if net == "vgg":
        return load_file(f"{fetch(VGG)}/{TENSORS}")
    return torch.hub.load_state_dict_from_url(ALEXNET, map_location="cpu", check_hash=True, weights_only=True)
