"""Outlines to polygon text, a batch at a time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from vectorark.model.params import EvalParams
from vectorark.model.vectorizer import Vectorizer


class Decoded(NamedTuple):
    text: str
    finished: bool  # False if the token limit cut it off


@torch.inference_mode()
def decode(
    vectorizer: Vectorizer, outlines: Sequence[bytes], seeds: Sequence[int], params: EvalParams
) -> list[Decoded]:
    """Decode one batch with the key-value cache.

    Unlike `generate`, this drops a row from the batch when it ends, as lengths differ a hundredfold, and gives each
    row its own random stream, so that its sample does not depend on its neighbours.
    """
    torch.set_num_threads(params.threads)
    model, end = vectorizer.model.eval(), vectorizer.tokenizer.eos_token_id
    draws = np.stack([np.random.default_rng((params.seed, seed)).random(params.max_new_tokens) for seed in seeds])
    written = np.full(draws.shape, end)
    active = np.arange(len(outlines))
    prompts = torch.tensor([vectorizer.prompt()] * len(outlines), device=model.device)
    inputs = {"input_ids": prompts, "pixel_values": vectorizer.pixels(outlines)}
    for position in range(params.max_new_tokens):
        output = model(**inputs, use_cache=True, logits_to_keep=1)
        tokens = _choose(output.logits[:, -1], torch.from_numpy(draws[active, position]), params.temperature)
        written[active, position] = tokens.numpy()
        going = (tokens != end).nonzero()[:, 0]
        if len(going) == 0:
            break
        if len(going) < len(active):
            output.cache.batch_select_indices(going.to(model.device))
            active = active[going.numpy()]
        inputs = {"input_ids": tokens[going, None].to(model.device), "cache": output.cache}
    return [Decoded(vectorizer.tokenizer.decode(row[row != end].tolist()), bool(row[-1] == end)) for row in written]


def _choose(logits: torch.Tensor, draws: torch.Tensor, temperature: float) -> torch.Tensor:
    """Sample by inverting the cumulative distribution at uniform `draws`."""
    if temperature == 0:
        return logits.argmax(dim=1).cpu()
    cumulative = (logits.cpu().double() / temperature).softmax(dim=1).cumsum(dim=1)
    return (cumulative[:, :-1] <= draws[:, None]).sum(dim=1)
