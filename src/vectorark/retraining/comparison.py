"""Score checkpoints on the same test rows: those that none of them, and none of their ancestors, trained on."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vectorark.metrics.scores import summarise
from vectorark.model.evaluation import RAY_FROM_ROWS, Row, predict
from vectorark.model.params import EvalParams
from vectorark.model.record import read_trained
from vectorark.model.systems import score_model
from vectorark.pipeline.near import first_near
from vectorark.tables.cluster import run_tasks


def unseen_ids(test: pa.Table, checkpoints: Sequence[Path]) -> set[str]:
    """An edited file keeps its id and a moved one its hash. A recoloured or re-exported one is found by fingerprint.

    Curate keeps such rows out of today's train split, but an earlier model trained before these test rows came.
    """
    for trained in map(read_trained, checkpoints):
        for name in "id", "sha256":
            test = test.filter(pc.invert(pc.is_in(test[name], trained[name])))
        if test.num_rows and trained.num_rows:
            test = test.filter(first_near(test["fingerprint"], trained["fingerprint"]) < 0)
    return set(test["id"].to_pylist())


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
