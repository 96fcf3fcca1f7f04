"""The training loop: AdamW with warm-up and cosine decay, on the cross entropy of the target tokens."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pyarrow as pa
import torch
from torch.nn.functional import cross_entropy
from transformers import get_cosine_schedule_with_warmup

from vectorark.model.batches import IGNORED, Sample, micro_batches, read_sample, shuffled
from vectorark.model.params import TrainParams
from vectorark.model.vectorizer import Vectorizer
from vectorark.tables.errors import BuildError

MAX_GRADIENT_NORM = 1.0


class Step(NamedTuple):
    step: int
    loss: float  # nats a target token
    learning_rate: float
    tokens: int


def train(vectorizer: Vectorizer, table: pa.Table, params: TrainParams) -> Iterator[Step]:
    """Train in place on the table's `image` and `polygons` columns, yielding after each update."""
    if table.num_rows == 0:
        raise BuildError("the train split is empty; add sources, or see data/ledger for why their rows were rejected")
    torch.set_num_threads(params.threads)
    model = vectorizer.model.train()
    optimiser = _optimiser(model, params)
    schedule = get_cosine_schedule_with_warmup(optimiser, int(params.warmup * params.steps), params.steps)
    order = shuffled(table.num_rows, params.seed)
    for step in range(1, params.steps + 1):
        samples = [read_sample(table, row, vectorizer) for row in itertools.islice(order, params.batch_size)]
        optimiser.zero_grad()
        loss, tokens = backpropagate(vectorizer, samples)
        norm = torch.nn.utils.clip_grad_norm_(model.parameters(), MAX_GRADIENT_NORM).item()
        if not math.isfinite(loss + norm):
            raise BuildError(
                f"training diverged at step {step} (loss {loss:.4g}, gradient norm {norm:.4g}); "
                "lower train.learning_rate in params.yaml"
            )
        optimiser.step()
        yield Step(step, loss, optimiser.param_groups[0]["lr"], tokens)
        schedule.step()


def backpropagate(vectorizer: Vectorizer, samples: Sequence[Sample]) -> tuple[float, int]:
    """Add the gradient of the batch's mean loss a target token. Returns that loss and the number of tokens."""
    tokens, total = sum(len(sample.target) for sample in samples), 0.0
    for input_ids, pixel_values, labels in micro_batches(samples, vectorizer):
        logits = vectorizer.model(
            input_ids=input_ids, pixel_values=pixel_values, logits_to_keep=labels.shape[1], use_cache=False
        ).logits
        loss = cross_entropy(logits.flatten(0, 1), labels.flatten(), ignore_index=IGNORED, reduction="sum") / tokens
        loss.backward()
        total += loss.item()
    return total, tokens


def _optimiser(model: torch.nn.Module, params: TrainParams) -> torch.optim.AdamW:
    """Matrices decay; biases and norm gains do not."""
    groups = [
        {"params": [p for p in model.parameters() if p.ndim > 1], "weight_decay": params.weight_decay},
        {"params": [p for p in model.parameters() if p.ndim <= 1], "weight_decay": 0.0},
    ]
    return torch.optim.AdamW(groups, lr=params.learning_rate, betas=(0.9, 0.95), fused=True)
