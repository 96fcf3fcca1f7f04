"""A model with its tokenizer and image settings, and the Hugging Face checkpoint that holds all three."""

import io
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import chain
from pathlib import Path
from typing import Any, Self

import numpy as np
import pyarrow as pa
import torch
from PIL import Image
from safetensors import SafetensorError
from torch.nn.functional import interpolate
from transformers import AutoModelForImageTextToText, AutoTokenizer

from vectorark.model.families import Family, family_of
from vectorark.model.grammar import Grammar
from vectorark.model.params import Target
from vectorark.model.record import FORMAT_VERSION, RECORD, read_record, reading, target_of
from vectorark.tables.errors import BuildError

_NUMBER = re.compile(r"[^0-9.]*[0-9.]+")  # with the separators before it
_PROBE = "12.5,-0.25,-1 128,7,3.04;~-3,64,-1 100,1.1,-1\n~5,5,-1 -6,6,-1\n-7,70,-1"


@dataclass(frozen=True)
class Vectorizer:
    model: Any
    tokenizer: Any
    image_processor: Any
    writes: Target = "polygons"
    colour: bool = False  # whether it sees RGB pictures, and not grey outlines

    @cached_property
    def grammar(self) -> Grammar:
        return Grammar.of(self.tokenizer) if self.writes == "polygons" else Grammar.free(self.tokenizer)

    @cached_property
    def family(self) -> Family:
        return family_of(self.model.config)

    def prompt(self) -> list[int]:
        """The tokens before the target: placeholders for the image's features, in a turn of the model's own chat."""
        placeholder = self.tokenizer.convert_ids_to_tokens(self.model.config.image_token_id)
        text = placeholder
        if self.tokenizer.chat_template:
            turn = {"role": "user", "content": [{"type": "image"}]}
            text = self.tokenizer.apply_chat_template([turn], add_generation_prompt=True, tokenize=False)
        image = self.family.markup.format(placeholder * self.family.image_tokens(self.model.config))
        return self._encode(text.replace(placeholder, image))

    def target(self, text: str) -> list[int]:
        if self.writes != "polygons":
            return [*self._encode(text), self.tokenizer.eos_token_id]
        return [*chain.from_iterable(map(self._encode_number, _NUMBER.findall(text))), self.tokenizer.eos_token_id]

    def _encode(self, text: str) -> list[int]:
        return list(self.tokenizer.encode(text, add_special_tokens=False))

    @cached_property
    def _encode_number(self) -> Any:
        """The frame has few numbers, and looking one up is ten times faster than tokenizing it."""
        if [token for number in _NUMBER.findall(_PROBE) for token in self._encode(number)] != self._encode(_PROBE):
            raise BuildError("this tokenizer joins a number to what follows it, or marks each start; use another")
        return cache(self._encode)

    def pixels(self, outlines: Sequence[bytes]) -> torch.Tensor:
        """What the image processor makes of these PNGs."""
        return self.normalised(self.levels(outlines))

    def levels(self, pngs: Sequence[bytes]) -> torch.Tensor:
        """PNGs of one size as (pictures, channels, height, width) uint8."""
        mode, images = "RGB" if self.colour else "L", (Image.open(io.BytesIO(png)) for png in pngs)
        levels = torch.from_numpy(np.array([image if image.mode == mode else image.convert(mode) for image in images]))
        return levels.permute(0, 3, 1, 2).contiguous() if self.colour else levels[:, None]

    def normalised(self, levels: torch.Tensor) -> torch.Tensor:
        """The model's `pixel_values`. The work is done on its device, so only a byte a pixel travels there."""
        processor, size = self.image_processor, self.family.image_size(self.model.config)
        levels = levels.to(self.model.device).float()
        for shape in (levels.shape[2], size), (size, size):  # across and then down, rounding between, as Pillow does
            if levels.shape[2:] != shape:
                levels = interpolate(levels, shape, mode="bicubic", antialias=True).round_().clamp_(0, 255)
        mean, std = torch.tensor([processor.image_mean, processor.image_std], device=levels.device)[..., None, None]
        pixels = torch.addcmul(-mean / std, levels, 1 / (255 * std))
        return pixels[:, None] if self.family.tiled else pixels

    def save(self, folder: Path, record: dict[str, Any]) -> None:
        """The record is written last, so a checkpoint that has one is whole."""
        (folder / RECORD).unlink(missing_ok=True)
        for part in self.model, self.tokenizer, self.image_processor:
            part.save_pretrained(folder)
        self.family.save_extras(folder, self.tokenizer, self.image_processor, self.model.config)
        (folder / RECORD).write_text(json.dumps({"format_version": FORMAT_VERSION, **record}, indent=2) + "\n")

    @classmethod
    def load(cls, folder: Path) -> Self:
        record = read_record(folder)
        colour = record["view"].get("input") == "colour"
        with reading(folder, SafetensorError):
            vectorizer = replace(cls.from_pretrained(str(folder)), writes=target_of(record), colour=colour)
        vectorizer.model.to(best_device())
        return vectorizer

    @classmethod
    def from_pretrained(cls, name: str, revision: str = "main") -> Self:
        """In full precision, on the CPU. transformers only warns when it has had to invent weights."""
        load: Any = AutoModelForImageTextToText.from_pretrained
        model, loading = load(name, revision=revision, dtype=torch.float32, output_loading_info=True)
        if missing := sorted(loading["missing_keys"]):
            raise BuildError(f"{name} lacks {len(missing)} of its model's weights, such as {missing[0]}")
        # A config may leave this true by default though the head is its own. Other loaders would then discard the head.
        model.config.tie_word_embeddings = model.get_output_embeddings().weight is model.get_input_embeddings().weight
        processor = family_of(model.config).load_processor(name, revision, model.config)
        return cls(model, AutoTokenizer.from_pretrained(name, revision=revision), processor)


def in_colour(table: pa.Table) -> bool:
    """Whether a split's pictures are in colour. All of a dataset's are of one kind."""
    return table.num_rows > 0 and Image.open(io.BytesIO(table["image"][0]["bytes"].as_py())).mode == "RGB"


def best_device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")
