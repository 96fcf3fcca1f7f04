"""Score the vectorizer and the baselines on every benchmark."""

from pathlib import Path

from vectorark.model.evaluation import evaluate_checkpoint
from vectorark.settings import load_settings
from vectorark.tables.errors import reported

if __name__ == "__main__":
    with reported():
        evaluate_checkpoint(
            load_settings().evaluate,
            dataset=Path("data/dataset"),
            checkpoint=Path("models/vectorizer"),
            report=Path("reports/eval.json"),
            rows=Path("data/evaluation"),
        )
