"""Scores as a table for a terminal."""

from collections.abc import Iterator, Mapping
from typing import Any

COLUMNS = "rows", "failed", "ssim", "mse", "lpips", "dino", "chamfer", "spi", "ess", "rq", "segments"


def table_lines(title: str, groups: Mapping[str, Mapping[str, Any]]) -> Iterator[str]:
    width = max(map(len, (title, *groups)))
    yield f"{title:{width}}" + "".join(f"{column:>10}" for column in COLUMNS)
    for name, group in groups.items():
        yield f"{name:{width}}" + "".join(f"{_cell(group[column]):>10}" for column in COLUMNS)


def _cell(value: float | None) -> str:
    return "-" if value is None else f"{value:.4g}" if isinstance(value, float) else str(value)
