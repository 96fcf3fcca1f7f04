"""Score predictions against their reference pictures, and average the scores by tier."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from vectorark.kernels import Array
from vectorark.metrics.fidelity import l1, mse, siou, ssim
from vectorark.metrics.protocols import OURS, Protocol
from vectorark.metrics.rasters import drawn
from vectorark.metrics.readability import Readability
from vectorark.polygon.tiers import TIERS
from vectorark.svg.read.encoding import as_file

FORMAT_VERSION = 1
_OWN = "ssim", "mse", "l1", "siou", "lpips", "dino", "chamfer", "tokens", "seconds"
METRICS = *_OWN, *Readability._fields
RESAMPLES = 1000
_PICKS_AT_ONCE = 2**20


class Score(NamedTuple):
    """A metric is None if it was not taken."""

    ssim: float | None
    mse: float | None
    readability: Readability | None  # a failure has none, nor has an SVG that is too much for it
    failure: str | None = None
    l1: float | None = None
    siou: float | None = None
    lpips: float | None = None
    dino: float | None = None
    chamfer: float | None = None
    tokens: int | None = None
    seconds: float | None = None

    def metrics(self) -> dict[str, float | None]:
        readable = self.readability._asdict() if self.readability else dict.fromkeys(Readability._fields)
        return {name: getattr(self, name) for name in _OWN} | readable


def picture_of(svg: str) -> Array:
    """The default protocol's raster: resvg, on white."""
    return drawn(as_file(svg), OURS)


def score_picture(reference: Array, picture: Array, protocol: Protocol) -> Score:
    pair = reference, picture
    return Score(ssim(*pair, protocol.window), mse(*pair), None, None, l1(*pair), siou(*pair))


def score_failure(reference: Array, cause: str, protocol: Protocol = OURS) -> Score:
    if protocol.failed_page is None:
        return Score(None, None, None, cause)
    return score_picture(reference, np.full_like(reference, protocol.failed_page), protocol)._replace(failure=cause)


def summarise(scores: Sequence[Score], tiers: Sequence[str]) -> dict[str, Any]:
    """`tiers` names each score's tier. Every tier is listed, with or without rows."""
    by_tier: dict[str, list[Score]] = {tier: [] for tier in TIERS}
    for score, tier in zip(scores, tiers, strict=True):
        by_tier.setdefault(tier, []).append(score)
    return {"overall": _means(scores), "tiers": {tier: _means(group) for tier, group in by_tier.items()}}


def _means(scores: Sequence[Score]) -> dict[str, Any]:
    """Each metric over the rows that have it: fidelity counts failures, and readability does not."""
    failures, rows = Counter(score.failure for score in scores if score.failure), [score.metrics() for score in scores]
    columns = {name: np.array([row[name] for row in rows if row[name] is not None], float) for name in METRICS}
    return {
        "rows": len(scores),
        "failed": failures.total(),
        "failure_rate": _short(failures.total() / len(scores)) if scores else None,
        "failures": dict(sorted(failures.items())),
        "without_readability": sum(not (score.failure or score.readability) for score in scores),
        **{name: _short(fmean(values)) if len(values) else None for name, values in columns.items()},
        "intervals": {name: _interval(values) for name, values in columns.items()},
    }


def _interval(values: Array) -> list[float] | None:
    """The percentile bootstrap's 95% interval for the mean. One value says nothing of the spread."""
    if len(values) < 2:
        return None
    rng, step = np.random.default_rng(0), max(_PICKS_AT_ONCE // len(values), 1)
    shapes = ((min(step, RESAMPLES - done), len(values)) for done in range(0, RESAMPLES, step))
    means = np.concatenate([values[rng.integers(len(values), size=shape)].mean(axis=1) for shape in shapes])
    return list(map(_short, np.percentile(means, (2.5, 97.5))))


def _short(value: float) -> float:
    return float(f"{value:.6g}")
