"""A model with its tokenizer and image settings, and the Hugging Face checkpoint that holds all three."""

import io
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from PIL import Image
from transformers import AutoTokenizer, GotOcr2ImageProcessorPil, InternVLForConditionalGeneration

from vectorark.model.grammar import Grammar
from vectorark.model.record import FORMAT_VERSION, RECORD, read_record


@dataclass(frozen=True)
class Vectorizer:
    model: InternVLForConditionalGeneration
    tokenizer: Any
    image_processor: GotOcr2ImageProcessorPil

    @cached_property
    def grammar(self) -> Grammar:
        return Grammar.of(self.tokenizer)

    def prompt(self) -> list[int]:
        """The tokens before the target: placeholders for the image's features, between its two markers."""
        tokenizer = self.tokenizer
        placeholders = [tokenizer.context_image_token_id] * self.model.config.image_seq_length
        return [tokenizer.start_image_token_id, *placeholders, tokenizer.end_image_token_id]

    def target(self, polygons: str) -> list[int]:
        return [*self.tokenizer.encode(polygons, add_special_tokens=False), self.tokenizer.eos_token_id]

    def pixels(self, outlines: Sequence[bytes]) -> torch.Tensor:
        """What the image processor makes of these grey PNGs, without its several copies of each."""
        processor, device = self.image_processor, self.model.device
        size = processor.size["width"], processor.size["height"]
        greys = [Image.open(io.BytesIO(png)).convert("L").resize(size, Image.Resampling.BICUBIC) for png in outlines]
        mean, std = torch.tensor([processor.image_mean, processor.image_std], device=device)[..., None, None]
        return torch.addcmul(-mean / std, torch.from_numpy(np.array(greys))[:, None].to(device), 1 / (255 * std))

    def save(self, folder: Path, record: dict[str, Any]) -> None:
        """The record is written last, so a checkpoint that has one is whole."""
        (folder / RECORD).unlink(missing_ok=True)
        for part in self.model, self.tokenizer, self.image_processor:
            part.save_pretrained(folder)
        (folder / RECORD).write_text(json.dumps({"format_version": FORMAT_VERSION, **record}, indent=2) + "\n")

    @classmethod
    def load(cls, folder: Path) -> Self:
        read_record(folder)
        return cls(
            InternVLForConditionalGeneration.from_pretrained(folder).to(best_device()),
            AutoTokenizer.from_pretrained(folder),
            GotOcr2ImageProcessorPil.from_pretrained(folder),
        )


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")
