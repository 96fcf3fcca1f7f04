"""The weights behind LPIPS and DINO, pinned so that a score can be repeated. Fetching them needs no torch."""

import os
from pathlib import Path
from typing import NamedTuple

from vectorark.metrics.protocols import Protocol
from vectorark.tables.errors import BuildError

VGG, DINO = "timm/vgg16.tv_in1k", "facebook/dinov2-base"
ALEXNET = "https://download.pytorch.org/models/alexnet-owt-7be5be79.pth"  # its name holds the start of its SHA-256
TENSORS = "model.safetensors"

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # read once, when the hub's client is imported


class Pin(NamedTuple):
    commit: str
    files: tuple[str, ...]


PINS = {
    VGG: Pin("b8d8aa2dd860af9233c8c67385a8097fd6c35d3f", (TENSORS,)),
    DINO: Pin("f9e44c814b77203eaa57a6bdbbd535f21ede1415", ("config.json", "preprocessor_config.json", TENSORS)),
}


def fetch(name: str) -> str:
    """The folder that holds a pinned model, which is downloaded once. Any other name is given back as it is."""
    if (pin := _pin_of(name)) is None:
        return name
    from huggingface_hub import hf_hub_download

    try:
        files = [hf_hub_download(name, file, revision=pin.commit) for file in pin.files]
    except (OSError, ValueError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise BuildError(
            f"the weights {name} cannot be had. With no network, copy them into the Hugging Face cache from a machine "
            f"that has run `hf download {name} --revision {pin.commit}`. The cause: {cause}"
        ) from error
    return str(Path(files[0]).parent)


def weights_of(protocol: Protocol) -> dict[str, str]:
    """For a report: each metric's, with its commit."""
    names = {"lpips": VGG if protocol.lpips == "vgg" else ALEXNET, "dino": DINO}
    return {metric: f"{name}@{pin.commit}" if (pin := _pin_of(name)) else name for metric, name in names.items()}


def _pin_of(name: str) -> Pin | None:
    """As in transformers, a folder of that name stands before the hub."""
    return None if Path(name).is_dir() else PINS.get(name)
