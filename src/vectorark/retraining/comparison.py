"""Score checkpoints on the same test rows: those that none of them, and none of their ancestors, trained on."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from vectorark.evaluation.benchmarks import Item
from vectorark.evaluation.params import TEST, Benchmark
from vectorark.evaluation.results import score_items
from vectorark.metrics.scores import summarise
from vectorark.pipeline.stage import Stage
from vectorark.settings import Settings
from vectorark.tables.store import Store


def sample_tiers(views: pa.Table, ids: set[str], most: int | None, seed: int) -> list[str]:
    """Up to `most` of these rows in every tier, so that a rare tier is not crowded out."""
    names, tiers = views["id"].to_pylist(), views["tier"].to_pylist()
    waiting, taken, chosen = set(ids), Counter[str](), []
    for index in np.random.default_rng(seed).permutation(views.num_rows).tolist():
        if names[index] in waiting and (most is None or taken[tiers[index]] < most):
            waiting.remove(names[index])
            taken[tiers[index]] += 1
            chosen.append(names[index])
    return chosen


def score_tiers(checkpoint: Path, items: Sequence[Item], settings: Settings) -> dict[str, Any]:
    """The model alone, on the test benchmark's first input. Our protocol scores every row, failed or not."""
    stage = Stage("evaluate", settings, Store.of_project())
    params = settings.evaluate.model_copy(update={"systems": ("model",), "learned": False, "protocol": "ours"})
    inputs = params.benchmarks.get(TEST, Benchmark()).inputs[:1]
    with stage.store.locked():
        blocks = score_items(stage, params, checkpoint, items, inputs)
        results = [(result.score, str(result.posed.item.tier)) for block in blocks for result in block.results]
    return dict(summarise([score for score, _ in results], [tier for _, tier in results])["tiers"])
