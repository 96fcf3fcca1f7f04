"""Score predictions against their reference pictures, and average the scores by tier."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from vectorark.kernels import Array
from vectorark.metrics.elements import as_file
from vectorark.metrics.fidelity import mse, ssim
from vectorark.metrics.readability import Readability, readability
from vectorark.rejection import Rejected
from vectorark.svg.geometry.rasterise import over
from vectorark.svg.reference import render_svg

SIZE = 448
TIERS = ("easy", "medium", "hard")


class Score(NamedTuple):
    ssim: float
    mse: float
    readability: Readability | None  # a failure has none
    failure: str | None = None


def picture_of(svg: str) -> Array:
    """The default protocol's raster: resvg, on white."""
    return over(render_svg(as_file(svg), SIZE), (255, 255, 255))


def score_svg(reference: Array, svg: str) -> Score:
    """An SVG that cannot be rendered is a failure, not an error."""
    try:
        picture = picture_of(svg)
        return Score(ssim(reference, picture), mse(reference, picture), readability(svg))
    except Rejected:
        return score_failure(reference, "unrenderable")


def score_failure(reference: Array, cause: str) -> Score:
    white = np.full_like(reference, 255)
    return Score(ssim(reference, white), mse(reference, white), None, cause)


def summarise(scores: Sequence[Score], tiers: Sequence[str]) -> dict[str, Any]:
    """`tiers` names each score's tier. Every tier is listed, with or without rows."""
    by_tier: dict[str, list[Score]] = {tier: [] for tier in TIERS}
    for score, tier in zip(scores, tiers, strict=True):
        by_tier.setdefault(tier, []).append(score)
    return {"overall": _means(scores), "tiers": {tier: _means(group) for tier, group in by_tier.items()}}


def _means(scores: Sequence[Score]) -> dict[str, Any]:
    """Fidelity is a mean over all rows, and readability over those that did not fail."""
    failures = Counter(score.failure for score in scores if score.failure)
    readable = [score.readability for score in scores if score.readability]
    return {
        "rows": len(scores),
        "failed": failures.total(),
        "failures": dict(sorted(failures.items())),
        "ssim": _mean([score.ssim for score in scores]),
        "mse": _mean([score.mse for score in scores]),
        **{name: _mean([getattr(row, name) for row in readable]) for name in Readability._fields},
    }


def _mean(values: Sequence[float]) -> float | None:
    return float(f"{fmean(values):.6g}") if values else None
