"""LPIPS and DINO for a shard of pictures at once."""

from typing import NamedTuple

from vectorark.metrics.dino import dino_features
from vectorark.metrics.protocols import Protocol
from vectorark.metrics.rasters import unpacked


class Picture(NamedTuple):
    png: bytes


class Features(NamedTuple):
    vector: list[float]


class Pair(NamedTuple):
    reference: bytes
    png: bytes


class Distance(NamedTuple):
    lpips: float


def dino_rows(rows: list[Picture], threads: int) -> list[Features]:
    _use(threads)
    return list(map(Features, dino_features([unpacked(row.png) for row in rows]).tolist()))


def lpips_rows(rows: list[Pair], protocol: Protocol, threads: int) -> list[Distance]:
    from vectorark.metrics.lpips import lpips

    _use(threads)
    first, second = ([unpacked(png) for png in column] for column in zip(*rows, strict=True))
    return list(map(Distance, lpips(first, second, protocol.lpips, protocol.standardised).tolist()))


def _use(threads: int) -> None:
    import torch

    torch.set_num_threads(threads)
