"""Pictures in, SVGs out: sample candidates, and keep the one that overlaps the picture most."""

import hashlib
from collections.abc import Iterable

import numpy as np
import torch

from vectorark.kernels import Array
from vectorark.model.readable.markup import svgs_of
from vectorark.model.readable.network import ReadableVae, as_batch, sample
from vectorark.model.readable.page import picture_of
from vectorark.model.readable.params import PAGE


def generate(model: ReadableVae, pictures: Iterable[Array], candidates: int = 10, seed: int = 0) -> list[str]:
    """An SVG for each (128, 128, 3) uint8 RGB picture on white. It does not depend on the other pictures."""
    return [best(picture, propose(model, picture, candidates, seed)) for picture in pictures]


@torch.no_grad()
def propose(model: ReadableVae, picture: Array, candidates: int, seed: int) -> list[str]:
    """The SVG of the latent's mean, then those of samples around it."""
    if picture.shape != (PAGE, PAGE, 3) or picture.dtype != np.uint8:
        raise ValueError(f"expected a ({PAGE}, {PAGE}, 3) uint8 picture, not {picture.shape} {picture.dtype}")
    if candidates < 1:
        raise ValueError(f"candidates must be at least 1, not {candidates}")
    digest = hashlib.sha256(f"{seed} ".encode() + picture.tobytes()).digest()
    generator = torch.Generator().manual_seed(int.from_bytes(digest[:7]))
    mean, log_variance = model.encode(as_batch(torch.from_numpy(picture[None].copy()).to(model.head.weight.device)))
    samples = sample(mean.expand(candidates - 1, -1, -1, -1), log_variance, generator)
    return svgs_of(model.decode(torch.cat([mean, samples])))


def best(picture: Array, svgs: Iterable[str]) -> str:
    return max(svgs, key=lambda svg: ink_iou(picture, picture_of(svg)))


def ink_iou(a: Array, b: Array) -> float:
    """The IoU of each channel's ink. On black and white it is s-IoU, which cannot see a colour as light as green."""
    union = (255 - np.minimum(a, b)).sum()
    return float((255 - np.maximum(a, b)).sum() / union) if union else 1.0
