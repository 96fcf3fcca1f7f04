"""Draw a checkpoint's samples for a shard of outlines at once."""

import hashlib
import time
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from vectorark.model.params import DecodeParams
from vectorark.model.startup import preload_transformers

if TYPE_CHECKING:
    from vectorark.model.vectorizer import Vectorizer


class Prompt(NamedTuple):
    png: bytes  # the outline


class Samples(NamedTuple):
    texts: list[str]
    finished: list[bool]  # False where a text was closed at the token limit
    seconds: float  # this row's share of its batches


def sample_rows(
    rows: list[Prompt], checkpoint: str, digest: str, numbers: tuple[int, int], batch_size: int, params: DecodeParams
) -> list[Samples]:
    """Each outline's samples from `numbers[0]` up to `numbers[1]`. An outline seeds its own."""
    preload_transformers()
    from vectorark.model.decode import decode

    vectorizer, count = _load(checkpoint, digest), numbers[1] - numbers[0]
    jobs = [(png, int.from_bytes(hashlib.sha256(png).digest()[:6]) + k) for (png,) in rows for k in range(*numbers)]
    decoded, seconds = [], []
    for start in range(0, len(jobs), batch_size):
        outlines, seeds = zip(*jobs[start : start + batch_size], strict=True)
        began = time.perf_counter()
        batch = decode(vectorizer, outlines, seeds, params)
        rate = (time.perf_counter() - began) / sum(len(sample.text) + 1 for sample in batch)
        decoded += batch
        seconds += [rate * (len(sample.text) + 1) for sample in batch]
    owned = (slice(start, start + count) for start in range(0, len(jobs), count))
    return [
        Samples([each.text for each in decoded[own]], [each.finished for each in decoded[own]], sum(seconds[own]))
        for own in owned
    ]


@lru_cache(1)
def _load(checkpoint: str, _digest: str) -> "Vectorizer":
    from vectorark.model.vectorizer import Vectorizer

    return Vectorizer.load(Path(checkpoint))
