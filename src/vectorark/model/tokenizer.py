"""A small, fixed tokenizer for each target: a token for a number's whole part and one for its fraction."""

import re

from tokenizers import Regex, Tokenizer, decoders, models, pre_tokenizers
from transformers import PreTrainedTokenizerFast

from vectorark.model.params import Target

END = "<|im_end|>"
IMAGE_TOKENS = {"start_image_token": "<img>", "context_image_token": "<IMG_CONTEXT>", "end_image_token": "</img>"}

# A whole part takes its separator with it, so " 64" is an x and ",64" is not. Any other number is spelt in pieces.
_PIECE = r",-1(?![.0-9])|[ ,]?(?:12[0-8]|1[01][0-9]|[1-9]?[0-9])|\.[0-9]{1,2}|[\s\S]"
_MARKUP = [
    *('<svg xmlns="http://www.w3.org/2000/svg"', "</svg>", '<path d="', '"/>', "none", "round", "square", "bevel"),
    *(f' {name}="' for name in ("width", "height", "viewBox", "fill", "fill-opacity", "stroke")),
    *(f' stroke-{name}="' for name in ("opacity", "width", "linecap", "linejoin", "miterlimit")),
]
_EXTRA = {"polygons": [], "commands": [*"MLCZ"], "svg": [*_MARKUP, *map(chr, range(33, 127))]}


def build_tokenizer(target: Target = "polygons") -> PreTrainedTokenizerFast:
    """It has no unknown token: a character outside the target's alphabet is an error, never a silent loss."""
    wholes = [f"{separator}{number}" for separator in ("", " ", ",") for number in range(129)]
    fractions = [f".{number:0{digits}}" for digits in (1, 2) for number in range(10**digits)]
    pieces = [END, *IMAGE_TOKENS.values(), *"\n;~ ,.-", ",-1", *wholes, *fractions]
    pieces = list(dict.fromkeys(pieces + _EXTRA[target]))
    words = [re.escape(word) for word in _EXTRA[target] if len(word) > 1]
    tokenizer = Tokenizer(models.WordLevel({piece: index for index, piece in enumerate(pieces)}))
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex("|".join([*words, _PIECE])), "isolated")
    tokenizer.decoder = decoders.Fuse()
    return PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, eos_token=END, pad_token=END, extra_special_tokens=IMAGE_TOKENS
    )
