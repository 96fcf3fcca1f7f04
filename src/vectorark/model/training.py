"""The train stage: from a dataset folder to a checkpoint and its loss curve."""

import csv
from pathlib import Path

from tqdm import tqdm

from vectorark.model.extra import require_train_extra
from vectorark.model.params import TrainParams
from vectorark.tables.dataset import dataset_digest, read_split


def train_checkpoint(params: TrainParams, dataset: Path, checkpoint: Path, curve: Path) -> None:
    """Train the tiny model on the train split. `curve` gains a CSV line at each step, so a failed run leaves it too."""
    require_train_extra()
    from vectorark.model.loop import Step, train
    from vectorark.model.tiny import build_tiny

    table, vectorizer = read_split(dataset, "train"), build_tiny(params)
    curve.parent.mkdir(parents=True, exist_ok=True)
    with curve.open("w", newline="", buffering=1) as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(Step._fields)
        progress = tqdm(train(vectorizer, table, params), "train", params.steps, unit=" steps", mininterval=1)
        for step in progress:
            writer.writerow(step)
            progress.set_postfix(loss=f"{step.loss:.3f}", refresh=False)
    views = params.steps * params.batch_size
    rows_seen = min(views, table.num_rows)
    record = {"data_digest": dataset_digest(dataset), "parent": None, "params": params.model_dump()}
    vectorizer.save(checkpoint, record | {"rows": table.num_rows, "rows_seen": rows_seen, "loss": step.loss})
    print(
        f"train: {params.steps:,} steps read {rows_seen:,} of {table.num_rows:,} rows "
        f"({views / table.num_rows:.2f} passes); last loss {step.loss:.3f}; saved to {checkpoint}"
    )
