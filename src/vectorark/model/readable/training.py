"""Train a generator by a recipe, on a folder of shards."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import fmean

import torch

from vectorark.model.readable.checkpoint import save
from vectorark.model.readable.fit import fit
from vectorark.model.readable.network import ReadableVae
from vectorark.model.readable.params import Recipe
from vectorark.model.readable.pictures import Pictures
from vectorark.tables.dataset import dataset_digest
from vectorark.tables.errors import BuildError

_REPORTS = 10


def train(recipe: Recipe, pictures: Path, checkpoint: Path | None = None) -> ReadableVae:
    """Give the model, on the CPU, and save it as `checkpoint` if that is given."""
    params, rows = recipe.fit, Pictures(pictures, "train").required()
    Pictures(pictures, recipe.score.split).required()  # or scoring would find that out, after all the training
    if params.gpu and not torch.cuda.is_available():
        raise BuildError("fit.gpu is true, but torch sees no CUDA GPU")
    device = "cuda" if params.gpu is not False and torch.cuda.is_available() else "cpu"
    torch.set_num_threads(params.threads)
    torch.manual_seed(params.seed)
    model = ReadableVae(recipe.model).to(device)

    curve, recent = [], []
    with _without_denormals():
        for step, losses in enumerate(fit(model, rows, recipe.loss, params), 1):
            recent.append(losses)
            if step * _REPORTS % params.steps < _REPORTS:
                means = {name: round(fmean(own[name] for own in recent), 6) for name in losses}
                print(f"step {step}/{params.steps}", *(f"{name} {means[name]:.4f}" for name in means), file=sys.stderr)
                curve.append({"step": step, **means})
                recent.clear()
    if checkpoint:
        made_by = recipe.model_dump(include={"loss", "fit"})
        save(model, checkpoint, **made_by, data_digest=dataset_digest(pictures), curve=curve)
    return model.cpu().eval()


@contextmanager
def _without_denormals() -> Iterator[None]:
    """The chance of a rejected kind falls towards zero, where many processors are slow."""
    torch.set_flush_denormal(True)
    try:
        yield
    finally:
        torch.set_flush_denormal(False)
