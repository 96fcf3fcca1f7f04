"""InternVL's architecture at a size for a CPU: a ViT, pixel shuffle, an MLP projector and a Qwen2 decoder."""

import torch
from transformers import GotOcr2ImageProcessorPil, InternVLConfig, InternVLForConditionalGeneration

from vectorark.model.params import HEAD_SIZE, TrainParams
from vectorark.model.tokenizer import build_tokenizer
from vectorark.model.vectorizer import Vectorizer, best_device

IMAGE_SIZE = 448
PATCH_SIZE = 32


def build_tiny(params: TrainParams) -> Vectorizer:
    """Seeded random weights; nothing is downloaded."""
    tokenizer = build_tokenizer()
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
        vision_config={**tower, "image_size": IMAGE_SIZE, "patch_size": PATCH_SIZE},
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
        size={"height": IMAGE_SIZE, "width": IMAGE_SIZE}, image_mean=[1.0] * 3, image_std=[1.0] * 3
    )
    torch.manual_seed(params.seed)
    return Vectorizer(InternVLForConditionalGeneration(config).to(best_device()), tokenizer, image_processor)
