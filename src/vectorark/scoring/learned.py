"""Add LPIPS and DINO to scores. Whoever asks chooses where the batches run."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from vectorark.metrics.dino import dino_similarity
from vectorark.metrics.measure import Measured, Reference
from vectorark.metrics.protocols import Protocol
from vectorark.metrics.weights import DINO, VGG, fetch
from vectorark.model.extra import require_train_extra
from vectorark.scoring.networks import Pair, Picture, dino_rows, lpips_rows
from vectorark.tables.errors import BuildError


class Pass(NamedTuple):
    """Rows for `function(rows, **params)`, which gives a result for each. Many are alike."""

    label: str
    function: Callable[..., Any]
    params: dict[str, Any]
    rows: Sequence[Any]
    places: Sequence[int]  # of the prediction that each row is for


def require_models(protocol: Protocol, instead: str) -> None:
    """Fetch both, so that a missing one stops the work before it starts."""
    require_train_extra("scoring LPIPS and DINO", instead, ("torch", "transformers", "torchmetrics"))
    try:
        if protocol.lpips == "vgg":
            fetch(VGG)
        else:
            from vectorark.metrics.lpips import load_lpips

            load_lpips(protocol.lpips)
        fetch(DINO)
    except BuildError as error:
        raise BuildError(f"{error}\nTo go on without LPIPS and DINO, {instead}.") from error


def with_learned(
    references: Sequence[Reference],
    measured: Sequence[Measured],
    protocol: Protocol,
    run: Callable[[Pass], Sequence[Any]],
) -> list[Measured]:
    """A failure that the protocol leaves out has no picture, and gets neither."""
    pairs = {place: Pair(references[place].png, one.png) for place, one in enumerate(measured) if one.png}
    distances = run(Pass("LPIPS", lpips_rows, {"protocol": protocol}, list(pairs.values()), list(pairs)))
    pictures = [Picture(png) for pair in pairs.values() for png in pair]
    features = run(Pass("DINO", dino_rows, {}, pictures, [place for place in pairs for _ in Pair._fields]))
    result = list(measured)
    for place, (distance,), (a,), (b,) in zip(pairs, distances, features[::2], features[1::2], strict=True):
        score = measured[place].score._replace(lpips=distance, dino=float(dino_similarity(np.array(a), np.array(b))))
        result[place] = measured[place]._replace(score=score)
    return result
