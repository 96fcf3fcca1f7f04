"""The model that a run starts from, and which of its weights learn."""

from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import torch
from safetensors import SafetensorError
from transformers.utils import cached_file

from vectorark.model.params import TrainParams
from vectorark.model.record import folder_digest
from vectorark.model.tiny import build_tiny
from vectorark.model.vectorizer import Vectorizer
from vectorark.tables.errors import BuildError


class Start(NamedTuple):
    """Pretrained weights, pinned so that every worker and every resumption gets the same."""

    name: str  # on the hub, or an absolute path
    version: str  # the hub's commit, or the folder's digest


def pin_weights(name: str, parameter: str = "train.weights") -> Start:
    if Path(name).is_dir():
        return Start(str(Path(name).resolve()), folder_digest(Path(name)))
    try:
        return Start(name, Path(cached_file(name, "config.json") or "").parent.name)
    except (OSError, ValueError) as error:
        cause = str(error).strip().splitlines()[0]
        raise BuildError(f"cannot get {name}: {cause} Set {parameter} to a folder that holds a copy") from None


def build(params: TrainParams, start: Start | None, colour: bool = False) -> tuple[Vectorizer, Any]:
    """The vectorizer, on the CPU, and its LoRA wrapper or None. The adapters are inside its model too."""
    if start is None:
        vectorizer = build_tiny(params, colour)
    else:
        try:
            vectorizer = Vectorizer.from_pretrained(start.name, start.version)
        except (OSError, ValueError, SafetensorError) as error:
            raise BuildError(f"cannot load {start.name}: {' '.join(str(error).split())}") from error
        vectorizer = replace(vectorizer, writes=params.target, colour=colour)
    adapted = None
    if params.lora_rank:
        from peft import LoraConfig, get_peft_model

        torch.manual_seed(params.seed)
        config = LoraConfig(r=params.lora_rank, lora_alpha=2 * params.lora_rank, target_modules="all-linear")
        adapted = get_peft_model(vectorizer.model, config)
    if params.freeze_encoder:
        vectorizer.model.get_encoder("image").requires_grad_(False)
    return vectorizer, adapted
