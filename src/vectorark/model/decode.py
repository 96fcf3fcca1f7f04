"""Outlines to text, a batch at a time. Polygon text always keeps to its grammar; the other targets have none."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch.nn.functional import linear

from vectorark.kernels import Array
from vectorark.model.grammar import FORBIDDEN, START, closed
from vectorark.model.params import DecodeParams
from vectorark.model.vectorizer import Vectorizer
from vectorark.tables.errors import BuildError


class Decoded(NamedTuple):
    text: str
    finished: bool  # False if it reached the token limit; polygon text is closed there


@torch.inference_mode()
def decode(
    vectorizer: Vectorizer, outlines: Sequence[bytes], seeds: Sequence[int], params: DecodeParams
) -> list[Decoded]:
    """One sample for each outline and its seed. Repeat an outline for more samples: it is encoded only once.

    Unlike `generate`, this drops a row from the batch when it ends, as lengths differ a hundredfold, and gives each
    row its own random stream, so that its sample does not depend on its neighbours.
    """
    torch.set_num_threads(params.threads)
    grammar, batch = vectorizer.grammar, _Batch(vectorizer, outlines)
    draws = np.stack([np.random.default_rng((params.seed, seed)).random(params.max_new_tokens) for seed in seeds])
    written = np.full(draws.shape, grammar.end)
    rows, states = np.arange(len(outlines)), np.full(len(outlines), START)
    for position in range(params.max_new_tokens):
        logits = np.where(grammar.following[states] == FORBIDDEN, -np.inf, batch.logits())
        written[rows, position] = columns = _choose(logits, draws[rows, position], params.temperature)
        going = np.flatnonzero(columns != grammar.end)
        if len(going) == 0 or position + 1 == params.max_new_tokens:
            break
        if len(going) < len(rows):
            batch.keep(going)
        rows, states = rows[going], grammar.following[states, columns][going]
        batch.append(grammar.tokens[columns[going]])
    texts = [grammar.text(row[row != grammar.end]) for row in written]
    finished = (written[:, -1] == grammar.end).tolist()
    close = closed if vectorizer.writes == "polygons" else str
    return [Decoded(text if ended else close(text), ended) for text, ended in zip(texts, finished, strict=True)]


class _Batch:
    """Sequences that grow a token at a time, on the key-value cache of any transformers image-text-to-text model."""

    def __init__(self, vectorizer: Vectorizer, outlines: Sequence[bytes]) -> None:
        model = vectorizer.model.eval()
        self._body, self._device = model.base_model, model.device
        # Of a pretrained vocabulary's 50,000 to 150,000 rows, the polygon grammar can use a few dozen.
        head, usable = model.get_output_embeddings(), self._tensor(vectorizer.grammar.tokens)
        self._weight, self._bias = head.weight[usable].float(), None if head.bias is None else head.bias[usable].float()
        distinct = {outline: index for index, outline in enumerate(dict.fromkeys(outlines))}
        prompts = self._tensor(np.array([vectorizer.prompt()] * len(distinct)))
        self._run(input_ids=prompts, pixel_values=vectorizer.pixels(list(distinct)))
        self.keep(np.array([distinct[outline] for outline in outlines]))

    def logits(self) -> Array:
        """Of each sequence's next token, by the grammar's columns."""
        logits = linear(self._hidden.float(), self._weight, self._bias).cpu().numpy().astype(np.float64)
        if not np.isfinite(logits).all():
            raise BuildError("the model's output is not finite: its weights are damaged, or its training diverged")
        return logits

    def keep(self, rows: Array) -> None:
        """A row that is named twice is copied."""
        self._cache.batch_select_indices(self._tensor(rows))
        self._hidden: torch.Tensor = self._hidden[self._tensor(rows)]

    def append(self, tokens: Array) -> None:
        self._run(input_ids=self._tensor(tokens[:, None]), cache=self._cache)

    def _run(self, **inputs: object) -> None:
        output = self._body(**inputs, use_cache=True)
        self._hidden, self._cache = output.last_hidden_state[:, -1], output.cache

    def _tensor(self, values: Array) -> torch.Tensor:
        return torch.as_tensor(values, device=self._device)


def _choose(logits: Array, draws: Array, temperature: float) -> Array:
    """Sample by inverting the cumulative distribution at `draws` in [0, 1). A logit of −∞ is never drawn."""
    if temperature == 0:
        return logits.argmax(axis=1)
    cumulative = np.exp((logits - logits.max(axis=1, keepdims=True)) / temperature).cumsum(axis=1)
    return (cumulative <= draws[:, None] * cumulative[:, -1:]).sum(axis=1)
