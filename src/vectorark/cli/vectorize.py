"""`vectorark vectorize`: images into editable SVG, with or without a checkpoint."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from vectorark.cli.files import Output, process_files
from vectorark.cli.paths import UserPath
from vectorark.inference.options import DEFAULT_RULE, DEFAULT_SAMPLES, MAX_SAMPLES, RULES
from vectorark.model.extra import require_train_extra
from vectorark.model.startup import preload_transformers
from vectorark.tables.cluster import cores
from vectorark.tables.errors import BuildError
from vectorark.tables.local import Load

# HEIC cannot be read, but a folder from a phone should be told so.
SUFFIXES = (".png", ".jpg", ".jpeg", ".jfif", ".webp", ".avif", ".gif", ".bmp", ".tif", ".tiff", ".heic")

_WITHOUT_MODEL = Load(batch_files=1, files_a_worker=4)
_SECONDS_A_SAMPLE = 1800  # thousands of tokens from a billion weights, on a CPU
_MEGABYTES_A_SAMPLE = 1024  # its cache of keys and values, which is copied as it grows
_COPIES_OF_WEIGHTS = 4  # mapped from the file, and widened from 16 bits to 32


@click.command()
@click.argument("paths", metavar="IMAGE...", nargs=-1, required=True, type=UserPath(readable=False))
@click.option("--out", required=True, type=UserPath(file_okay=False), help="The folder to write to.")
@click.option(
    "--model",
    metavar="CHECKPOINT",
    type=UserPath(exists=True, file_okay=False),
    help="A checkpoint's folder, such as models/vectorizer. Its samples compete with the model-free result.",
)
@click.option(
    "--samples",
    metavar="N",
    type=click.IntRange(1, MAX_SAMPLES),
    default=DEFAULT_SAMPLES,
    show_default=True,
    help="How many samples the model draws of each image.",
)
@click.option("--model-only", is_flag=True, help="Leave the model-free result out.")
@click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, show_default=True, help="Seeds the samples.")
@click.option(
    "--choose",
    type=click.Choice(list(RULES)),
    default=DEFAULT_RULE,
    show_default=True,
    help="Pick the winner by pixel error and size, by DINO as the paper does (a 350 MB download), or by both.",
)
def vectorize(paths: Sequence[Path], out: Path, model: Path | None, samples: int, **options: Any) -> None:
    """Turn images, or folders of them, into editable SVG.

    Each result is STEM.svg, on a page of its image's size. No model is needed.
    """
    if model is None:
        for name in ("samples", "model_only", "choose"):
            if click.get_current_context().get_parameter_source(name) is not ParameterSource.DEFAULT:
                raise click.UsageError(f"--{name.replace('_', '-')} needs --model")
    try:
        load, threads = _WITHOUT_MODEL if model is None else _with_model(model, samples), cores()
    except BuildError as error:
        raise click.ClickException(str(error)) from None
    process_files(partial(_vectorize, model, samples, options, threads), paths, SUFFIXES, out, ".svg", load)


def _with_model(checkpoint: Path, samples: int) -> Load:
    """One worker loads the model, and gives it every core."""
    from vectorark.model.record import read_record, reading

    require_train_extra("--model", "leave --model out")
    with reading(checkpoint):
        read_record(checkpoint)
        weights = sum(file.stat().st_size for file in checkpoint.iterdir()) // 2**20
    return _WITHOUT_MODEL._replace(
        seconds=_SECONDS_A_SAMPLE * (samples + 1),
        megabytes=2 * _WITHOUT_MODEL.megabytes + _COPIES_OF_WEIGHTS * weights + _MEGABYTES_A_SAMPLE * samples,
        most_workers=1,
    )


def _vectorize(model: Path | None, samples: int, options: dict[str, Any], threads: int, file: Path) -> Output:
    from vectorark.inference.vectorize import vectorize_picture
    from vectorark.raster.images import read_image

    rgba = read_image(file)
    if model is not None:
        preload_transformers()
        import torch

        torch.set_num_threads(threads)
    svg, winner, _ = vectorize_picture(rgba, model, samples, **options)
    return Output(svg.encode(), "" if model is None else winner)
