"""Tokens against fidelity over the fit's tolerance, for each top-level folder (tier) of a corpus.

python benchmarks/tolerance.py svgenius.zip
"""

import argparse
from collections import defaultdict
from itertools import combinations
from pathlib import Path

import numpy as np
from corpora import read_corpus

import vectorark
from vectorark.metrics.fidelity import mse, ssim
from vectorark.metrics.protocols import OURS
from vectorark.metrics.rasters import drawn
from vectorark.metrics.scores import picture_of
from vectorark.pipeline.curate import TIERS
from vectorark.polygon.polygonise import polygonise
from vectorark.polygon.text import count_tokens
from vectorark.polygon.tolerance import DEFAULT_TOLERANCE


def measure(data, tolerance, original):
    """Tokens, primitives, SSIM, MSE and whether it failed. A failure is scored as a white page."""
    try:
        drawing = vectorark.normalise(data)
        fit = polygonise(drawing, tolerance)
    except vectorark.Rejected:
        white = np.full_like(original, 255)
        return np.nan, np.nan, ssim(original, white), mse(original, white), True
    rounded = picture_of(vectorark.from_polygons(fit.text, drawing))
    return count_tokens(fit.text), fit.primitives, ssim(original, rounded), mse(original, rounded), False


def best_thresholds(easy, medium, hard):
    """The primitive counts from which `medium` and `hard` best reproduce the corpus's own tiers, and the agreement."""
    counts = [np.array(tier)[:, 1] for tier in (easy, medium, hard)]
    steps = range(10, 500, 10)
    agreed, low, high = max(
        (np.sum(counts[0] < a) + np.sum((counts[1] >= a) & (counts[1] < b)) + np.sum(counts[2] >= b), a, b)
        for a, b in combinations(steps, 2)
    )
    return low, high, agreed / sum(map(len, counts))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--rows", type=int, help="a seeded sample")
    parser.add_argument("--tolerances", type=float, nargs="+", default=[0.05, 0.1, 0.2, 0.3, 0.5, 1])
    arguments = parser.parse_args()
    rows = defaultdict(list)
    for name, data in read_corpus(arguments.corpus, arguments.rows):
        original = drawn(data, OURS)
        for tolerance in arguments.tolerances:
            rows[tolerance, name.partition("/")[0] if "/" in name else "all"].append(measure(data, tolerance, original))
    print("tolerance tier files failed tokens primitives ssim mse")
    for (tolerance, tier), measured in sorted(rows.items()):
        tokens, primitives, similarity, error, failed = np.nanmean(measured, axis=0)
        print(
            tolerance,
            tier,
            len(measured),
            f"{failed * len(measured):.0f} {tokens:.0f} {primitives:.0f} {similarity:.4f} {error:.6f}",
        )
    if all(tiers := [rows[DEFAULT_TOLERANCE, tier] for tier in TIERS]):
        print("medium from {}, hard from {} primitives: {:.0%} agree".format(*best_thresholds(*tiers)))
