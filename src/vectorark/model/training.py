"""The train stage: from a dataset folder to a checkpoint, its card and its curves."""

import shutil
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from vectorark.model.ancestry import trained_on
from vectorark.model.card import CARD, card_text
from vectorark.model.extra import TRAINING, require_train_extra
from vectorark.model.params import TrainParams
from vectorark.model.record import RECORD, read_record, target_of, write_trained
from vectorark.model.run.journal import read_steps, rewind
from vectorark.model.startup import preload_transformers
from vectorark.model.texts import column_of, text_of
from vectorark.pipeline.takedowns import read_takedowns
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
    """Train on the train split, from the recipe's weights or from `parent`'s, going on from an unfinished run.

    `rows` identify that split, for the checkpoint to list, and `view` is how its outlines were drawn, for inference
    to draw its own alike. The run is kept in `runs` beside `checkpoint`, and DVCLive writes to `train` beside `curve`.
    """
    require_train_extra(packages=TRAINING)
    preload_transformers()
    from vectorark.model.recipes import pin_weights
    from vectorark.model.run.job import Job, run_folder
    from vectorark.model.run.loop import require_rows
    from vectorark.model.vectorizer import in_colour

    table, digest = read_split(dataset, "train"), dataset_digest(dataset)
    require_rows(table)
    colour = in_colour(table)
    view = (view or ViewParams()).model_copy(update={"input": "colour" if colour else "outline"})
    if parent:
        _require_same_shape(params, parent)
    source = str(parent) if parent else params.weights
    ancestor = Path(source) if source and Path(source, RECORD).exists() else None
    if ancestor and not parent and trained_on(ancestor, read_takedowns()):
        raise BuildError(f"{ancestor} learnt from a drawing that was taken down; choose other train.weights")
    if ancestor:
        _require_same_task(params, view, ancestor)
    start = pin_weights(source) if source else None
    with run_folder(checkpoint.parent / "runs", params, start, digest) as folder:
        job = Job(params, start, dataset.resolve(), folder)
        _finish(job, curve)
        vectorizer, [last] = job.result(colour), read_steps(folder, params.steps - 1)
        cells, views = table[column_of(params.target)], params.steps * params.batch_size
        lengths = pc.binary_length(cells)
        longest = text_of(cells[pc.index(lengths, pc.max(lengths)).as_py()].as_py(), params.target)
        base = start and {"name": None if Path(start.name).is_dir() else start.name, "version": start.version}
        record = {
            "data_digest": digest,
            "parent": start.version if parent and start else None,
            "base": read_record(parent).get("base") if parent else base,
            "params": params.model_dump(),
            "longest_target": len(vectorizer.target(longest)),
            "view": view.model_dump(include={"input", "tracer", "stroke_width", "min_resolution"}),
            "rows": table.num_rows,
            "rows_seen": min(views, table.num_rows),
        } | {name: getattr(last, name) for name in ("loss", "validation_loss", "validation_accuracy")}
        write_trained(checkpoint, rows, ancestor)
        (checkpoint / CARD).write_text(card_text(record))
        vectorizer.save(checkpoint, record)
        shutil.rmtree(folder, ignore_errors=True)
    print(
        f"train: {params.steps:,} steps read {record['rows_seen']:,} of {table.num_rows:,} rows "
        f"({views / table.num_rows:.2f} passes); last loss {last.loss:.3f}; saved to {checkpoint}"
    )


def _finish(job: Any, curve: Path) -> None:
    from vectorark.model.run.board import following
    from vectorark.model.run.states import latest_step, state_of

    if done := latest_step(job.folder):
        print(f"train: going on from step {done:,} of the same run, in {job.folder}")
    for other in sorted({state.parent for state in job.folder.parent.glob("*/step-*")} - {job.folder}):
        print(f"train: {other} is an unfinished run with other data or parameters; it is left alone")
    rewind(job.folder, done)
    try:
        with following(job.folder, job.params.steps, done, curve):
            if done < job.params.steps and job.params.workers == 1:
                job.work()
            elif done < job.params.steps:
                from vectorark.model.run.on_ray import work_on_ray

                work_on_ray(job)
    except KeyboardInterrupt:
        step = latest_step(job.folder)
        raise BuildError(f"training was interrupted; the same command goes on from step {step:,}") from None
    except BuildError as error:
        if kept := latest_step(job.folder):
            raise BuildError(f"{error}. The last good state is kept: {state_of(job.folder, kept)}") from None
        raise


def _require_same_task(params: TrainParams, view: ViewParams, ancestor: Path) -> None:
    """A tiny model's tokens and channels are made for its target and input, and any model has learnt its own."""
    record = read_record(ancestor)
    theirs = {"train.target": target_of(record), "render.input": record["view"].get("input", "outline")}
    for name, ours in ("train.target", params.target), ("render.input", view.input):
        if ours != theirs[name]:
            raise BuildError(f"{name} is {ours}, and {ancestor} was trained with {theirs[name]}; start without it")


def _require_same_shape(params: TrainParams, parent: Path) -> None:
    theirs = TrainParams(**read_record(parent)["params"])
    for name in "recipe", "weights", "hidden_size", "layers":
        if getattr(theirs, name) != getattr(params, name):
            raise BuildError(
                f"train.{name} is {getattr(params, name)} and the parent's is {getattr(theirs, name)}; "
                "another model must start without a parent"
            )
