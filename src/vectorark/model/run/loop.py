"""The training loop. Every worker runs it, and one alone needs no Ray."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import torch

from vectorark.model.params import TrainParams
from vectorark.model.run.batches import rows_of_step
from vectorark.model.run.journal import Step, append_step, rewind
from vectorark.model.run.states import latest_step, load_state, save_state, state_of
from vectorark.model.run.team import Team
from vectorark.model.run.trainer import Trainer
from vectorark.model.vectorizer import Vectorizer, best_device
from vectorark.tables.errors import BuildError


def train(
    vectorizer: Vectorizer,
    table: pa.Table,
    params: TrainParams,
    validation: pa.Table | None = None,
    folder: Path | None = None,
    team: Team | None = None,
) -> Iterator[Step]:
    """Train in place on the table's `image` column and its target's, yielding after each update.

    With a `folder`, the run keeps its journal and its state there, and goes on from any state that it finds.
    """
    require_rows(table)
    trainer = Trainer(vectorizer, params, team or Team(device_for(params)))
    team = trainer.team
    done = int(team.gather([latest_step(folder) if folder else 0])[0])  # other nodes may list a shared folder late
    if folder and 0 < done < params.steps:
        load_state(state_of(folder, done), trainer.module, trainer.optimiser, team)
    if folder and team.rank == 0:
        rewind(folder, done)
    steps = range(done + 1, params.steps + 1)
    batches = trainer.loader(table).ahead(rows_of_step(n, len(table), params.batch_size, params.seed) for n in steps)
    for number in steps:
        step, last = trainer.update(number, batches), number == params.steps
        if validation and params.validation_rows and (last or number % params.validate_every == 0):
            loss, accuracy = trainer.validate(validation)
            step = step._replace(validation_loss=loss, validation_accuracy=accuracy)
        saving = last or number % params.save_every == 0
        if saving:
            trainer.require_sound(number, table)
        if folder and team.rank == 0:
            append_step(folder, step, saving)
        if folder and saving:
            save_state(folder, number, trainer.module, None if last else trainer.optimiser, team)
        yield step


def require_rows(table: pa.Table) -> None:
    if table.num_rows == 0:
        raise BuildError("the train split is empty; add sources, or see data/ledger for why their rows were rejected")


def device_for(params: TrainParams) -> torch.device:
    if params.gpu and not torch.cuda.is_available():
        raise BuildError("train.gpu is true, but torch sees no CUDA GPU")
    return torch.device("cpu") if params.gpu is False else best_device()
