"""LPIPS and DINO for a batch of pictures at once."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from vectorark.metrics.dino import dino_features
from vectorark.metrics.protocols import Protocol
from vectorark.model.startup import preload, preload_transformers
from vectorark.raster.png import decode_png


class Picture(NamedTuple):
    png: bytes


class Features(NamedTuple):
    vector: list[float]


class Pair(NamedTuple):
    reference: bytes
    png: bytes


class Distance(NamedTuple):
    lpips: float


def dino_rows(rows: list[Picture], threads: int | None = None) -> list[Features]:
    _start(threads, preload_transformers)
    return list(map(Features, dino_features([decode_png(row.png) for row in rows]).tolist()))


def lpips_rows(rows: list[Pair], protocol: Protocol, threads: int | None = None) -> list[Distance]:
    _start(threads, partial(preload, "torch"))
    from vectorark.metrics.lpips import lpips

    first, second = ([decode_png(png) for png in column] for column in zip(*rows, strict=True))
    return list(map(Distance, lpips(first, second, protocol.lpips, protocol.standardised).tolist()))


def _start(threads: int | None, load: Callable[[], None]) -> None:
    """A stage sets the threads. Without them the process is someone else's, and is left as it is."""
    if threads:
        load()
        import torch

        torch.set_num_threads(threads)
