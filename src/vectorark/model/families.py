"""The little that differs between the architectures: how an image is sized, and how it is marked in the prompt."""

from pathlib import Path
from typing import Any

import transformers
from PIL import Image

from vectorark.tables.errors import BuildError


class InternVL:
    markup = "<img>{}</img>"
    tiled = False

    def image_size(self, config: Any) -> int:
        return int(config.vision_config.image_size[0])

    def image_tokens(self, config: Any) -> int:
        return int(config.image_seq_length)

    def load_processor(self, name: str, revision: str, config: Any) -> Any:
        return transformers.GotOcr2ImageProcessorPil.from_pretrained(name, revision=revision, crop_to_patches=False)

    def save_extras(self, folder: Path, tokenizer: Any, image_processor: Any, config: Any) -> None:
        """None: its processor class cannot be built without torchvision."""


class SmolVLM:
    markup = "<fake_token_around_image><global-img>{}<fake_token_around_image>"
    tiled = True  # `pixel_values` has an axis for the tiles of an image, of which there is one here

    def image_size(self, config: Any) -> int:
        return int(config.vision_config.image_size)

    def image_tokens(self, config: Any) -> int:
        return int(self.image_size(config) // config.vision_config.patch_size // config.scale_factor) ** 2

    def load_processor(self, name: str, revision: str, config: Any) -> Any:
        whole: dict[str, Any] = {
            "size": {"longest_edge": self.image_size(config)},
            "resample": Image.Resampling.BICUBIC,
        }
        processor = transformers.Idefics3ImageProcessorPil
        return processor.from_pretrained(name, revision=revision, do_image_splitting=False, **whole)

    def save_extras(self, folder: Path, tokenizer: Any, image_processor: Any, config: Any) -> None:
        """So that `AutoProcessor` makes the inputs that training did."""
        transformers.Idefics3Processor(
            image_processor, tokenizer, self.image_tokens(config), chat_template=tokenizer.chat_template
        ).save_pretrained(folder)


Family = InternVL | SmolVLM
_FAMILIES: dict[str, Family] = {"internvl": InternVL(), "idefics3": SmolVLM()}


def family_of(config: Any) -> Family:
    if config.model_type not in _FAMILIES:
        raise BuildError(f"the architecture {config.model_type} is not supported; use {' or '.join(_FAMILIES)}")
    return _FAMILIES[config.model_type]
