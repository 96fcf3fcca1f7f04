"""Score the vectorizer, VTracer and the polygon round trip on the test split."""

from pathlib import Path

from vectorark.model.ancestry import curated_rows, unseen_ids
from vectorark.model.evaluation import evaluate_checkpoint
from vectorark.model.extra import require_train_extra
from vectorark.settings import load_settings
from vectorark.tables.errors import reported
from vectorark.tables.orphan import end_with_dvc

if __name__ == "__main__":
    end_with_dvc()
    with reported():
        require_train_extra()
        evaluate_checkpoint(
            load_settings().evaluate,
            dataset=Path("data/dataset"),
            checkpoint=Path("models/vectorizer"),
            report=Path("reports/eval.json"),
            # A parent model may have trained on rows that are in today's test split.
            ids=unseen_ids(curated_rows(Path("data/curated"), "test"), [Path("models/vectorizer")]),
        )
