"""What a project's `eval/evaluate.py` calls, as `training/train.py` calls `train_checkpoint`."""

from collections.abc import Collection
from pathlib import Path

from vectorark.evaluation.params import EvalParams
from vectorark.evaluation.stage import Places, evaluate
from vectorark.model.card import card_text
from vectorark.model.record import read_record
from vectorark.pipeline.stage import run_stage


def evaluate_checkpoint(
    params: EvalParams,
    dataset: Path,
    checkpoint: Path,
    report: Path,
    ids: Collection[str] | None = None,
    rows: Path = Path("data/evaluation"),
) -> None:
    """Write the report, the checkpoint's card beside it, and each row's scores. `ids` narrows the test split."""
    with run_stage("evaluate") as stage:
        scored = evaluate(stage, params, Places(dataset, checkpoint, rows, report), ids)
        own = {"data_digest": scored["data_digest"], **scored["model"]} if "model" in scored else None
        report.with_name("model-card.md").write_text(card_text(read_record(checkpoint), own))
