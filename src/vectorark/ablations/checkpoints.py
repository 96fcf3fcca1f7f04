"""A variant's checkpoint: a copy of another's that had the same data and training, or else trained."""

import json
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from vectorark.ablations.variants import CHECKPOINTS, PLAN, Variant
from vectorark.model.ancestry import curated_rows
from vectorark.model.training import train_checkpoint
from vectorark.pipeline.stage import run_stage
from vectorark.settings import load_settings
from vectorark.tables.code import code_of
from vectorark.tables.dataset import dataset_digest
from vectorark.tables.publish import publish
from vectorark.tables.store import digest_of, file_digest
from vectorark.tables.tally import require_rows

FORMAT_VERSION = 1
STAMP = "ablation.json"  # in a checkpoint, written last: a digest of all that made it
_DATASET, _CURATED = Path("data/dataset"), "data/curated"
_SCRATCH = Path(".vectorark/ablations/views")


def train_variant(variant: Variant, render: Callable[..., Any]) -> None:
    """`render` is the render stage's."""
    params, view = variant.settings.train, variant.settings.render
    with _dataset(variant, render) as dataset:
        made_by = [dataset_digest(dataset), file_digest(PLAN / "train.json"), params.model_dump(), view.model_dump()]
        stamp = json.dumps({"format_version": FORMAT_VERSION, "key": digest_of(made_by)}) + "\n"
        shutil.rmtree(variant.checkpoint, ignore_errors=True)
        twins = (file.parent for file in sorted(CHECKPOINTS.glob(f"*/{STAMP}")) if file.read_text() == stamp)
        if twin := next(twins, None):
            shutil.copytree(twin, variant.checkpoint, ignore=shutil.ignore_patterns(STAMP))
            print(f"train: {variant.name} has the data and training of {twin.name}, and takes its checkpoint")
        else:
            rows, curve = curated_rows(Path(_CURATED), "train"), _SCRATCH / variant.name / "loss.csv"
            train_checkpoint(params, dataset, rows, variant.checkpoint, curve, view=view)
            shutil.copy(curve, variant.checkpoint)
        (variant.checkpoint / STAMP).write_text(stamp)


@contextmanager
def _dataset(variant: Variant, render: Callable[..., Any]) -> Iterator[Path]:
    """Views other than the main dataset's outlast the training only in the store, which `takedown` and `gc` clear."""
    folder = _SCRATCH / variant.name
    try:
        yield _DATASET if variant.settings.render == load_settings().render else _render(variant, render, folder)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def _render(variant: Variant, render: Callable[..., Any], folder: Path) -> Path:
    with run_stage("ablations") as stage:
        curated, rendered = render(stage, variant.settings)
        require_rows(rendered, f"the dataset of variant {variant.name}")
        stage.report(rendered)
        version = digest_of(code_of(Path(publish.__code__.co_filename)))[:32]
        publish(stage.store, version, [curated, rendered], folder / "dataset", folder / "ledger")
    return folder / "dataset"
