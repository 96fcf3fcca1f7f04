"""InternVL's architecture at a size for a CPU: a ViT, pixel shuffle, an MLP projector and a Qwen2 decoder."""

import re
from typing import Any

import torch
from transformers import GotOcr2ImageProcessorPil, InternVLConfig, InternVLForConditionalGeneration

from vectorark.model.params import HEAD_SIZE, TrainParams
from vectorark.model.tokenizer import build_tokenizer
from vectorark.model.vectorizer import Vectorizer

IMAGE_SIZE = 448
PATCH_SIZE = 32


def build_tiny(params: TrainParams, colour: bool = False) -> Vectorizer:
    """Seeded random weights; nothing is downloaded."""
    tokenizer = build_tokenizer(params.target)
    channels = 3 if colour else 1
    heads = params.hidden_size // HEAD_SIZE
    tower = {
        "hidden_size": params.hidden_size,
        "intermediate_size": 3 * params.hidden_size,
        "num_hidden_layers": params.layers,
        "num_attention_heads": heads,
        "initializer_range": 0.64 / params.hidden_size**0.5,  # the usual 0.02 suits a width of 1,024
    }
    ends = {"bos_token_id": None, "eos_token_id": tokenizer.eos_token_id}
    config = InternVLConfig(
        vision_config={**tower, "image_size": IMAGE_SIZE, "patch_size": PATCH_SIZE, "num_channels": channels},
        text_config={
            **tower,
            **ends,
            "model_type": "qwen2",
            "num_key_value_heads": heads,
            "vocab_size": len(tokenizer),
        },
        image_token_id=tokenizer.context_image_token_id,
        image_seq_length=(IMAGE_SIZE // PATCH_SIZE // 2) ** 2,  # pixel shuffle merges 2×2 patches
    )
    # The white page maps to zero, so a patch's features come from its ink alone.
    image_processor = GotOcr2ImageProcessorPil(
        size={"height": IMAGE_SIZE, "width": IMAGE_SIZE},
        image_mean=[1.0] * channels,
        image_std=[1.0] * channels,
        do_convert_rgb=colour,
    )
    torch.manual_seed(params.seed)
    model = InternVLForConditionalGeneration(config)
    _give_places(model, tokenizer.get_vocab())
    return Vectorizer(model, tokenizer, image_processor, params.target, colour)


@torch.no_grad()
def _give_places(model: Any, vocabulary: dict[str, int]) -> None:
    """Start patches and whole numbers with waves of their place in the frame, so that near places start alike."""
    patches, words = model.model.vision_tower.embeddings.position_embeddings[0, 1:], model.get_input_embeddings().weight
    width, across = patches.shape[1], IMAGE_SIZE // PATCH_SIZE
    waves = _waves((torch.arange(across) + 0.5) / across, width // 2)
    patches[:] = 0.2 * torch.cat([waves.repeat(across, 1), waves.repeat_interleave(across, 0)], dim=1)
    scale, shared = words.std(), {separator: words[vocabulary[f"{separator}0"]].clone() for separator in ("", " ", ",")}
    for piece, index in vocabulary.items():
        if match := re.fullmatch(r"([ ,]?)([0-9]+)", piece):
            place = _waves(torch.tensor([int(match[2]) / 128]), width)[0]
            words[index] = 0.3 * words[index] + 0.6 * shared[match[1]] + scale * place


def _waves(places: torch.Tensor, width: int) -> torch.Tensor:
    angles = places[:, None] * torch.pi * torch.logspace(0, 1.3, width // 2)
    return torch.cat([angles.sin(), angles.cos()], dim=1)
