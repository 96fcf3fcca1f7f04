"""A checkpoint, ready to sample its text from outlines."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import torch

from vectorark.kernels import Array
from vectorark.model.decode import decode
from vectorark.model.params import MAX_NEW_TOKENS, DecodeParams
from vectorark.model.record import RECORD, read_record, read_view
from vectorark.model.vectorizer import Vectorizer
from vectorark.raster.params import ViewParams
from vectorark.raster.png import encode_png

LENGTH_MARGIN = 1.5  # a sample that outgrows the longest training target by this much is running on


class Sampler(NamedTuple):
    vectorizer: Vectorizer
    view: ViewParams  # as its training outlines were drawn
    max_tokens: int

    def sample(self, outline: Array, count: int, seed: int) -> list[str]:
        params = DecodeParams(seed=seed, threads=min(torch.get_num_threads(), 256), max_new_tokens=self.max_tokens)
        return [text for text, _ in decode(self.vectorizer, [encode_png(outline)] * count, range(count), params)]


def load_sampler(checkpoint: Path) -> Sampler:
    """The latest one stays loaded until its checkpoint is written again. Raises `BuildError`, naming the cause."""
    read_record(checkpoint)
    return _load(checkpoint.resolve(), (checkpoint / RECORD).stat().st_mtime_ns)


@lru_cache(maxsize=1)
def _load(checkpoint: Path, _written: int) -> Sampler:
    longest = read_record(checkpoint).get("longest_target")  # release 0.1 did not record it
    limit = min(round(LENGTH_MARGIN * longest), MAX_NEW_TOKENS) if longest else DecodeParams().max_new_tokens
    return Sampler(Vectorizer.load(checkpoint), read_view(checkpoint), limit)
