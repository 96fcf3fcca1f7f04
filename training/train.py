"""Train the vectorizer on the train split."""

from pathlib import Path

from vectorark.model.ancestry import curated_rows, pinned_parent
from vectorark.model.training import train_checkpoint
from vectorark.pipeline.takedowns import read_takedowns
from vectorark.settings import load_settings
from vectorark.tables.errors import reported
from vectorark.tables.orphan import end_with_dvc

if __name__ == "__main__":
    end_with_dvc()
    with reported():
        settings = load_settings()
        train_checkpoint(
            settings.train,
            dataset=Path("data/dataset"),
            rows=curated_rows(Path("data/curated"), "train"),
            checkpoint=Path("models/vectorizer"),
            curve=Path("reports/loss.csv"),
            parent=pinned_parent(Path("training/parent.json"), Path("models/parent"), read_takedowns()),
            view=settings.render,
        )
