"""Score the vectorizer, VTracer and the polygon round trip on the test split."""

from pathlib import Path

from vectorark.model.evaluation import evaluate_checkpoint
from vectorark.settings import load_settings
from vectorark.tables.errors import reported
from vectorark.tables.orphan import end_with_dvc

if __name__ == "__main__":
    end_with_dvc()
    with reported():
        evaluate_checkpoint(
            load_settings().evaluate,
            dataset=Path("data/dataset"),
            checkpoint=Path("models/vectorizer"),
            report=Path("reports/eval.json"),
        )
