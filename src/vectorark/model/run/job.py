"""All that a worker needs to know of a run, and the folder that holds the run until it is done."""

import fcntl
import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import torch

from vectorark.model.params import LAYOUT, TrainParams
from vectorark.model.recipes import Start, build
from vectorark.model.run.journal import Step
from vectorark.model.run.loop import train
from vectorark.model.run.objective import Objective
from vectorark.model.run.states import load_weights, state_of
from vectorark.model.run.team import Team
from vectorark.model.vectorizer import Vectorizer, in_colour
from vectorark.tables.dataset import read_split
from vectorark.tables.errors import BuildError

FORMAT_VERSION = 1
IDENTITY = "run.json"


class Job(NamedTuple):
    params: TrainParams
    start: Start | None
    dataset: Path
    folder: Path

    def work(self, team: Team | None = None) -> None:
        """Take the run to its last step, from wherever it is."""
        for _ in self.steps(team):
            pass

    def steps(self, team: Team | None = None) -> Iterator[Step]:
        if not (self.folder / IDENTITY).exists():
            raise BuildError(f"a worker cannot see {self.folder}; mount the project at that path on every node")
        tables = [read_split(self.dataset, split) for split in ("train", "validation")]
        try:
            vectorizer, _ = build(self.params, self.start, in_colour(tables[0]))
            yield from train(vectorizer, tables[0], self.params, tables[1], self.folder, team)
        except torch.OutOfMemoryError:
            raise BuildError(
                f"the GPU ran out of memory; lower train.micro_batch_tokens (now {self.params.micro_batch_tokens:,}), "
                "or use activation_checkpointing, or more workers with `strategy: fsdp`"
            ) from None

    def result(self, colour: bool = False) -> Vectorizer:
        """The finished run's model, whole, with any adapters merged into its weights."""
        vectorizer, adapted = build(self.params, self.start, colour)
        load_weights(state_of(self.folder, self.params.steps), Objective(vectorizer))
        if adapted:
            adapted.merge_and_unload()
        return vectorizer


@contextmanager
def run_folder(runs: Path, params: TrainParams, start: Start | None, data_digest: str) -> Iterator[Path]:
    """Named by all that the result depends on, so only the same run can find its state. It is locked while in use."""
    identity = {"format_version": FORMAT_VERSION, "data_digest": data_digest, "start": start and start.version}
    # Without the usual target, a run that began before there were others keeps its name.
    unnamed = LAYOUT | ({"target"} if params.target == "polygons" else set())
    text = json.dumps(identity | {"params": params.model_dump(exclude=unnamed)}, indent=2, sort_keys=True) + "\n"
    folder = runs.resolve() / hashlib.sha256(text.encode()).hexdigest()[:16]
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / IDENTITY).open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise BuildError(f"another process is training this run, in {folder}") from None
        file.truncate(0)
        print(text, end="", file=file, flush=True)
        yield folder
