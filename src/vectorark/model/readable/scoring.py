"""Score a generator's written SVGs on held-out pictures. resvg draws them; the training rasteriser has no part."""

import json
import shutil
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import torch

from vectorark.kernels import Array
from vectorark.metrics.readability import Readability, readability
from vectorark.metrics.scores import score_picture
from vectorark.model.readable.generate import generate
from vectorark.model.readable.network import ReadableVae
from vectorark.model.readable.page import PROTOCOL, picture_of
from vectorark.model.readable.params import ScoreParams
from vectorark.model.readable.pictures import Pictures
from vectorark.raster.png import encode_png

METRICS = ("ssim", "l1", "siou", *Readability._fields)


def write_report(
    models: Mapping[str, ReadableVae], pictures: Path, params: ScoreParams, report: Path, files: Path | None = None
) -> None:
    """Write each model's mean scores as JSON. `files` gets a folder of SVGs for each, and one of the inputs."""
    torch.set_num_threads(1)
    held_out, scores = _held_out(pictures, params), {}
    if files:
        _write(files / "input", {f"{name}.png": encode_png(picture) for name, picture in held_out.items()})
    for name, model in models.items():
        svgs = generate(model, held_out.values(), params.candidates, params.seed)
        means = np.mean([_scores(*pair) for pair in zip(held_out.values(), svgs, strict=True)], axis=0)
        scores[name] = dict(zip(METRICS, means.round(6).tolist(), strict=True)) | {"pictures": len(svgs)}
        if files:
            _write(files / name, {f"{stem}.svg": svg.encode() for stem, svg in zip(held_out, svgs, strict=True)})
    report.parent.mkdir(parents=True, exist_ok=True)
    report.write_text(json.dumps(scores, indent=1) + "\n")


def _held_out(folder: Path, params: ScoreParams) -> dict[str, Array]:
    pictures = Pictures(folder, params.split).required()
    rows = np.random.default_rng(params.seed).permutation(len(pictures))[: params.pictures]
    return {f"{row:05}": pictures[row] for row in sorted(rows)}


def _scores(picture: Array, svg: str) -> Array:
    metrics = score_picture(picture, picture_of(svg), PROTOCOL)._replace(readability=readability(svg)).metrics()
    return np.array([metrics[name] for name in METRICS], float)


def _write(folder: Path, files: Mapping[str, bytes]) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    for name, data in files.items():
        (folder / name).write_bytes(data)
