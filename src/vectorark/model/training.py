"""The train stage: from a dataset folder to a checkpoint and its loss curve."""

import csv
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
from tqdm import tqdm

from vectorark.model.extra import require_train_extra
from vectorark.model.params import TrainParams
from vectorark.model.record import checkpoint_digest, read_record, write_trained
from vectorark.raster.params import ViewParams
from vectorark.tables.dataset import dataset_digest, read_split
from vectorark.tables.errors import BuildError


def train_checkpoint(
    params: TrainParams,
    dataset: Path,
    rows: pa.Table,
    checkpoint: Path,
    curve: Path,
    parent: Path | None = None,
    view: ViewParams | None = None,
) -> None:
    """Train the tiny model on the train split, from random weights or from `parent`'s.

    `rows` identify that split, for the checkpoint to list, and `view` is how its outlines were drawn, for inference
    to draw its own alike. `curve` gains a CSV line at each step, so a failed run leaves it too.
    """
    require_train_extra()
    from vectorark.model.loop import Step, train
    from vectorark.model.tiny import build_tiny
    from vectorark.model.vectorizer import Vectorizer

    if parent:
        _require_same_shape(params, parent)
    table, vectorizer = read_split(dataset, "train"), Vectorizer.load(parent) if parent else build_tiny(params)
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
    origin = checkpoint_digest(parent) if parent else None
    record: dict[str, object] = {
        "data_digest": dataset_digest(dataset),
        "parent": origin,
        "params": params.model_dump(),
    }
    lengths = pc.binary_length(table["polygons"])
    longest = table["polygons"][pc.index(lengths, pc.max(lengths)).as_py()].as_py()
    record["longest_target"] = len(vectorizer.target(longest))
    record["view"] = (view or ViewParams()).model_dump(include={"stroke_width", "min_resolution"})
    write_trained(checkpoint, rows, parent)
    vectorizer.save(checkpoint, record | {"rows": table.num_rows, "rows_seen": rows_seen, "loss": step.loss})
    print(
        f"train: {params.steps:,} steps read {rows_seen:,} of {table.num_rows:,} rows "
        f"({views / table.num_rows:.2f} passes); last loss {step.loss:.3f}; saved to {checkpoint}"
    )


def _require_same_shape(params: TrainParams, parent: Path) -> None:
    theirs = read_record(parent)["params"]
    for name in "hidden_size", "layers":
        if theirs[name] != getattr(params, name):
            raise BuildError(
                f"train.{name} is {getattr(params, name)} and the parent's is {theirs[name]}; "
                "a model of another shape must start from random weights"
            )
