"""Choose the candidate that best explains the input. docs/figures.md has the measurements behind the rules."""

from collections.abc import Sequence

import cv2
import numpy as np

from vectorark.inference.options import Rule
from vectorark.kernels import Array
from vectorark.metrics.dino import dino_features, dino_similarity
from vectorark.metrics.weights import DINO
from vectorark.polygon.rounded import count_primitives
from vectorark.raster.background import on_contrasting_page
from vectorark.recover.candidate import Candidate
from vectorark.recover.picture import Picture, rendered

# Added before the logarithm, so that ratios between differences too small to see decide nothing.
ERROR_FLOOR = 2e-5
DINO_FLOOR = 1e-3
DINO_SIDE = 448
# Of the least error. Where nothing fits well, as on a photograph, size alone would elect an empty page.
MOST_ERROR = 1.5


def best_of(candidates: Sequence[Candidate], picture: Picture, rule: Rule, dino: str = DINO) -> int:
    """The index of the cheapest candidate; the first of equals. DINO is loaded only if it can make a difference."""
    if len(candidates) == 1:
        return 0
    similarities = dino_similarities(candidates, picture, dino) if rule.dino else np.ones(len(candidates))
    errors = np.array([pixel_error(candidate, picture) for candidate in candidates])
    sizes = np.array([count_primitives(candidate.polygons) for candidate in candidates])
    return int(costs(similarities, errors, sizes, rule).argmin())


def costs(similarities: Array, errors: Array, sizes: Array, rule: Rule) -> Array:
    """Along the last axis. A rule that heeds the error rules out a candidate with far more than the best has."""
    errors = errors + ERROR_FLOOR
    cost = rule.dino * np.log(1 - similarities + DINO_FLOOR) + rule.error * np.log(errors) + rule.size * np.log1p(sizes)
    return np.where(rule.error and errors > MOST_ERROR * errors.min(axis=-1, keepdims=True), np.inf, cost)


def pixel_error(candidate: Candidate, picture: Picture) -> float:
    """The mean square over premultiplied RGBA in [0, 1], with the candidate blurred as the input is."""
    return float(np.mean(np.square(rendered(candidate, picture) - picture.pixels), dtype=np.float64)) / 255**2


def dino_similarities(candidates: Sequence[Candidate], picture: Picture, dino: str = DINO) -> Array:
    """As in the paper, the candidates are drawn sharp, whatever the input's blur."""
    sharp = picture._replace(blur=0.0, colour_blur=0.0)
    squares = [_square(picture.pixels), *(_square(rendered(c, sharp).round().astype(np.uint8)) for c in candidates)]
    # Stacked, so that all get the same page behind their transparency.
    features = dino_features(np.split(on_contrasting_page(np.concatenate(squares)), len(squares)), dino)
    return dino_similarity(features[0], features[1:])


def _square(rgba: Array) -> Array:
    """Letterboxed, since DINO would crop a long picture to its middle."""
    rows, columns = max(rgba.shape[:2]) - np.array(rgba.shape[:2])
    square = np.pad(rgba, ((rows // 2, rows - rows // 2), (columns // 2, columns - columns // 2), (0, 0)))
    return cv2.resize(square, (DINO_SIDE,) * 2, interpolation=cv2.INTER_AREA) if len(square) > DINO_SIDE else square
