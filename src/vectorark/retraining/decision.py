"""The rules of a scheduled run: when a source has shrunk too far, and when a candidate may be promoted."""

from collections.abc import Iterator, Mapping
from typing import Any

from vectorark.settings import RetrainParams

Counts = Mapping[str, Mapping[str, int]]  # by source: its `inputs`, and how many of them are `readable`
Tiers = Mapping[str, Mapping[str, Any]]  # by tier, as `metrics.scores.summarise` gives them


def shrunk_sources(before: Counts, now: Counts, max_shrink: float) -> list[str]:
    """A source that is gone from params.yaml was removed on purpose, and is not counted."""
    found = []
    for name, counts in now.items():
        for kind, was in before.get(name, {}).items():
            if _beyond(was - counts[kind], max_shrink * was):
                what = "inputs" if kind == "inputs" else "readable inputs"
                found.append(f"source {name} has shrunk from {was:,} to {counts[kind]:,} {what}")
                break
    return found


def objections(candidate: Tiers, promoted: Tiers | None, params: RetrainParams) -> list[str]:
    """Why the candidate must not be promoted. Both models were scored on the same rows."""
    found = []
    for tier, scores in candidate.items():
        if scores["rows"] < params.min_rows:
            found.append(f"{tier}: {scores['rows']} unseen test rows, and retrain.min_rows is {params.min_rows}")
        elif promoted and scores["rows"]:
            found += (f"{tier}: {loss}" for loss in _losses(scores, promoted[tier], params))
    return found


def _losses(new: Mapping[str, Any], old: Mapping[str, Any], params: RetrainParams) -> Iterator[str]:
    # A failure is scored as a white page, which can beat a poor drawing. So failures have a margin of their own.
    changes = (
        ("SSIM fell", old["ssim"] - new["ssim"], "max_ssim_fall"),
        ("MSE rose", new["mse"] - old["mse"], "max_mse_rise"),
        ("the share of failures rose", (new["failed"] - old["failed"]) / new["rows"], "max_failed_rise"),
    )
    for what, loss, margin in changes:
        if _beyond(loss, getattr(params, margin)):
            yield f"{what} by {loss:.4g}, and retrain.{margin} is {getattr(params, margin):g}"


def _beyond(loss: float, margin: float) -> bool:
    """A loss of exactly the margin passes, whatever the rounding. One that is not a number does not."""
    return not loss <= margin + 1e-9
