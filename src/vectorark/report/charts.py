"""Where things go on a chart. Places are in per cent of its box, so that it can take any width."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

_TICKS = 5


class Axis(NamedTuple):
    ticks: list[float]
    low: float
    high: float
    is_log: bool = False

    def ending_at(self, high: float) -> "Axis":
        """Sooner than it would, if two ticks are left."""
        ticks = [tick for tick in self.ticks if tick <= high]
        return self._replace(ticks=ticks, high=min(high, self.high)) if len(ticks) > 1 else self

    def place(self, value: float) -> float:
        low, high, value = map(math.log if self.is_log else float, (self.low, self.high, value))
        return round(100 * (value - low) / (high - low), 1)


class Chart(NamedTuple):
    x: Axis
    y: Axis
    series: dict[str, Sequence[tuple[float, float]]]

    def places(self, points: Iterable[tuple[float, float]]) -> list[str]:
        return [f"{self.x.place(x):g} {100 - self.y.place(y):.4g}" for x, y in points]


def linear_axis(values: Sequence[float], whole: bool = False) -> Axis:
    """From one round number to another, in steps of 1, 2 or 5 times a power of ten."""
    low, high = min(values), max(values)
    if high - low <= 1e-9 * abs(high):
        low, high = min(low, 0), max(high, 0) if high else 1
    least = max((high - low) / _TICKS, whole)
    step = next(step for digit in (1, 2, 5, 10) if (step := digit * 10.0 ** math.floor(math.log10(least))) >= least)
    first, last = math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9)
    return Axis([float(f"{step * index:.12g}") for index in range(first, last + 1)], first * step, last * step)


def log_axis(values: Sequence[float]) -> Axis:
    first = math.floor(math.log10(min(values)))
    last = max(math.ceil(math.log10(max(values))), first + 1)
    return Axis([10.0**power for power in range(first, last + 1)], 10.0**first, 10.0**last, True)


def thinned(points: Sequence[tuple[float, float]], most: int) -> list[tuple[float, float]]:
    """Evenly, with both ends."""
    return [points[index] for index in np.linspace(0, len(points) - 1, min(most, len(points))).round().astype(int)]
