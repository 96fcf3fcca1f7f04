"""DINO similarity, as OmniSVG, SVGenius, StarVector and SArena compute it. It needs the `train` extra."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from PIL import Image

from vectorark.kernels import Array
from vectorark.metrics.weights import DINO, fetch
from vectorark.tables.errors import BuildError

BATCH = 16


def dino_features(pictures: Sequence[Array], name: str = DINO) -> Array:
    """One unit vector for each uint8 RGB picture: the mean of all of the model's tokens.

    `name` is a model on the hub or a folder. Its own settings prepare the picture; DINOv2's resize the shorter side
    to 256 px and keep the middle 224. Raises `BuildError` if the model cannot be had.
    """
    import torch

    processor, model = _load(name)
    features = np.empty((len(pictures), model.config.hidden_size))
    for start in range(0, len(pictures), BATCH):
        pixels = processor(
            [Image.fromarray(picture) for picture in pictures[start : start + BATCH]], return_tensors="pt"
        )
        with torch.inference_mode():
            tokens = model(pixel_values=pixels["pixel_values"].to(model.device)).last_hidden_state
        features[start : start + BATCH] = tokens.mean(dim=1).cpu().numpy()
    return features / np.linalg.norm(features, axis=1, keepdims=True)


def dino_similarity(a: Array, b: Array) -> Array:
    """(1 + cos) / 2 between features, in [0, 1]. The two broadcast: one against many, or pair by pair."""
    return np.clip((1 + (a * b).sum(axis=-1)) / 2, 0, 1)


@cache
def _load(name: str) -> tuple[Any, Any]:
    import torch
    from safetensors import SafetensorError
    from transformers import AutoModel, BitImageProcessorPil

    source = fetch(name)
    try:
        processor, model = BitImageProcessorPil.from_pretrained(source), AutoModel.from_pretrained(source)
    except (OSError, ValueError, SafetensorError) as error:
        raise BuildError(f"the DINO model {name} cannot be loaded: {str(error).splitlines()[0]}") from error
    return processor, model.to("cuda" if torch.cuda.is_available() else "cpu").eval()
