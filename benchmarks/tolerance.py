"""Tokens against fidelity over the fit's tolerance, for each top-level folder (tier) of a corpus."""

from collections import defaultdict
from functools import cache
from itertools import combinations

import numpy as np
from corpora import read_corpus
from options import corpus_parser
from spread import accepted, map_files

import vectorark
from vectorark.metrics.fidelity import mse, ssim
from vectorark.metrics.protocols import OURS
from vectorark.metrics.rasters import drawn
from vectorark.metrics.scores import picture_of
from vectorark.polygon.polygonise import polygonise
from vectorark.polygon.text import count_tokens
from vectorark.polygon.tiers import TIERS
from vectorark.polygon.tolerance import DEFAULT_TOLERANCE


def measure(data, tolerances):
    """At each: tokens, primitives, SSIM, MSE and whether it failed. A failure is scored as a white page."""
    original, normalised, rows = drawn(data, OURS), cache(vectorark.normalise), []
    for tolerance in tolerances:
        try:
            fit = polygonise(normalised(data), tolerance)
            picture = picture_of(vectorark.from_polygons(fit.text, normalised(data)))
            size, failed = (count_tokens(fit.text), fit.primitives), False
        except vectorark.Rejected:
            picture, size, failed = np.full_like(original, 255), (np.nan, np.nan), True
        rows.append((*size, ssim(original, picture), mse(original, picture), failed))
    return rows


def best_thresholds(easy, medium, hard):
    """The primitive counts from which `medium` and `hard` best reproduce the corpus's own tiers, and the agreement."""
    counts = [np.array(tier)[:, 1] for tier in (easy, medium, hard)]
    steps = range(10, 500, 10)
    agreed, low, high = max(
        (np.sum(counts[0] < a) + np.sum((counts[1] >= a) & (counts[1] < b)) + np.sum(counts[2] >= b), a, b)
        for a, b in combinations(steps, 2)
    )
    return low, high, agreed / sum(map(len, counts))


def report(corpus, files, tolerances):
    rows = defaultdict(list)
    for name, measured in accepted(map_files(measure, read_corpus(corpus, files), tolerances=tolerances)).items():
        for tolerance, row in zip(tolerances, measured, strict=True):
            rows[tolerance, name.partition("/")[0] if "/" in name else "all"].append(row)
    print(f"{corpus.stem}: tolerance tier files failed tokens primitives ssim mse")
    for (tolerance, tier), measured in sorted(rows.items()):
        tokens, primitives, similarity, error, failed = np.nanmean(measured, axis=0)
        counts = f"{len(measured)} {failed * len(measured):.0f} {tokens:.0f} {primitives:.0f}"
        print(f"{tolerance} {tier} {counts} {similarity:.4f} {error:.6f}")
    if all(tiers := [rows[DEFAULT_TOLERANCE, tier] for tier in TIERS]):
        print("medium from {}, hard from {} primitives: {:.0%} agree".format(*best_thresholds(*tiers)))


def main():
    parser = corpus_parser(__doc__)
    parser.add_argument("--tolerances", type=float, nargs="+", default=[0.05, 0.1, 0.2, 0.3, 0.5, 1])
    options = parser.parse_args()
    for corpus in options.corpora:
        report(corpus, options.files, options.tolerances)


if __name__ == "__main__":
    main()
