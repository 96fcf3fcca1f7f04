"""Score checkpoints on the same test rows: those that none of them, and none of their ancestors, trained on."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from vectorark.evaluation.params import EvalParams
from vectorark.metrics.scores import summarise
from vectorark.model.evaluation import RAY_FROM_ROWS, Row, predict
from vectorark.model.systems import score_model
from vectorark.tables.cluster import run_tasks


def sample_tiers(views: pa.Table, ids: set[str], most: int | None, seed: int) -> list[Row]:
    """One view each of up to `most` of these rows in every tier, so that a rare tier is not crowded out."""
    names, tiers = views["id"].to_pylist(), views["tier"].to_pylist()
    waiting, taken, chosen = set(ids), Counter[str](), []
    for index in np.random.default_rng(seed).permutation(views.num_rows).tolist():
        if names[index] in waiting and (most is None or taken[tiers[index]] < most):
            waiting.remove(names[index])
            taken[tiers[index]] += 1
            chosen.append(index)
    return [views.slice(index, 1).to_pylist()[0] for index in sorted(chosen)]


def score_tiers(checkpoint: Path, rows: Sequence[Row], params: EvalParams) -> dict[str, Any]:
    cases = list(predict(rows, checkpoint, params))
    scores = dict(run_tasks(score_model, cases, busy=len(cases) >= 4 * RAY_FROM_ROWS))
    return dict(summarise([scores[index] for index in range(len(rows))], [row["tier"] for row in rows])["tiers"])
