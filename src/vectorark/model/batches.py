"""Rows of a memory-mapped table as training batches. Only the rows of the current batch are read."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import torch
from torch.nn.utils.rnn import pad_sequence

from vectorark.model.vectorizer import Vectorizer

IGNORED = -100  # the label that cross entropy skips
MICRO_BATCH_TOKENS = 8192
MAX_PADDING = 0.25


class Sample(NamedTuple):
    outline: bytes  # PNG
    target: list[int]


class MicroBatch(NamedTuple):
    """Padded on the right, where causal attention never looks, so it needs no mask."""

    input_ids: torch.Tensor  # the prompt, then the target without its last token
    pixel_values: torch.Tensor
    labels: torch.Tensor  # the target: one label for each of the last positions of `input_ids`


def shuffled(rows: int, seed: int) -> Iterator[int]:
    """Row numbers without end. Each pass holds every row once, in a new order."""
    for epoch in itertools.count():
        yield from map(int, np.random.default_rng((seed, epoch)).permutation(rows))


def read_sample(table: pa.Table, row: int, vectorizer: Vectorizer) -> Sample:
    return Sample(table["image"][row]["bytes"].as_py(), vectorizer.target(table["polygons"][row].as_py()))


def micro_batches(samples: Sequence[Sample], vectorizer: Vectorizer) -> Iterator[MicroBatch]:
    """Split a batch into groups of like length and bounded size. A sample too long for a group goes alone, whole."""
    prompt, group = len(vectorizer.prompt()), list[Sample]()
    for sample in sorted(samples, key=lambda sample: -len(sample.target)):
        width = prompt + len((group or [sample])[0].target)
        too_short = prompt + len(sample.target) < (1 - MAX_PADDING) * width
        if group and (too_short or width * (len(group) + 1) > MICRO_BATCH_TOKENS):
            yield _collate(group, vectorizer)
            group = []
        group.append(sample)
    yield _collate(group, vectorizer)


def _collate(samples: Sequence[Sample], vectorizer: Vectorizer) -> MicroBatch:
    prompt, device = vectorizer.prompt(), vectorizer.model.device
    inputs = [torch.tensor(prompt + sample.target[:-1]) for sample in samples]
    labels = [torch.tensor(sample.target) for sample in samples]
    return MicroBatch(
        pad_sequence(inputs, batch_first=True, padding_value=vectorizer.tokenizer.pad_token_id).to(device),
        vectorizer.pixels([sample.outline for sample in samples]),
        pad_sequence(labels, batch_first=True, padding_value=IGNORED).to(device),
    )
