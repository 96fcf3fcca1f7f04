"""A running data stage: its settings, its store, and the shards that it reads and writes."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import Any

from vectorark.settings import Settings, load_settings
from vectorark.tables.errors import BuildError, reported
from vectorark.tables.mending import damaged_outputs, mend_cache, remake_and_restart
from vectorark.tables.orphan import end_with_dvc
from vectorark.tables.runner import make_job, map_rows, task_records
from vectorark.tables.seed import write_tasks
from vectorark.tables.shards import Shard, read_output, write_output
from vectorark.tables.startup import spare_pandas
from vectorark.tables.store import LATEST, Store
from vectorark.tables.tally import require_rows, require_source, summary


@dataclass(frozen=True)
class Stage:
    name: str
    settings: Settings
    store: Store
    inputs: list[str] = field(default_factory=list)  # the folders read so far
    tasks: list[Any] = field(default_factory=list)  # the records of those that it has run

    def read(self, folder: str) -> list[Shard]:
        self.inputs.append(folder)
        return read_output(self.store, folder)

    def read_sources(self, folder: str) -> list[Shard]:
        """The shards of every source, each of which has its own folder inside `folder`."""
        return [shard for source in sorted(self.settings.sources) for shard in self.read(f"{folder}/{source}")]

    def map_rows(self, function: Callable[..., Any], *inputs: Sequence[Shard], **params: Any) -> list[Shard]:
        """Call `function(row, **params)` on every row that is still kept. It may raise Rejected.

        `inputs` are the outputs of earlier stages, in order, that between them hold the columns of `row`. The function
        must depend on its arguments alone: a row is not done again until they, its code or its tools change.
        """
        limits = self.settings.engine
        job = make_job(self.store, self.name, function, params, limits.row_seconds, limits.row_megabytes)
        self.store.remember(LATEST, f"{self.name}-{function.__name__}", job.version)  # `gc` spares unfinished work
        quarantine = Path("quarantine", f"{self.name}.jsonl")
        shards = map_rows(job, inputs, quarantine)
        self.tasks.extend(task_records(job, inputs, quarantine))
        return shards

    def write(self, folder: str, shards: Sequence[Shard], *, may_empty_a_source: bool = False) -> None:
        if may_empty_a_source or not shards:
            require_rows(shards, "the dataset")
        else:
            for source, own in groupby(shards, lambda shard: shard.source):
                require_source(list(own), f"source {source}")
        write_output(self.store, folder, shards)
        self.write_tasks(folder)
        self.report(shards)

    def write_tasks(self, folder: str) -> None:
        """Let a clone that pulls `folder` reuse this stage's rows."""
        if self.tasks:
            write_tasks(self.store, folder, self.name, self.tasks)

    def report(self, shards: Sequence[Shard]) -> None:
        print(f"{self.name}: {summary(shards, self.name)}", file=sys.stderr)


@contextmanager
def run_stage(name: str) -> Iterator[Stage]:
    """Check the settings and lock the store. A BuildError ends the script with its message."""
    end_with_dvc()
    spare_pandas()
    with reported():
        stage = Stage(name, load_settings(), Store.of_project())
        try:
            with stage.store.locked():
                yield stage
                mend_cache()
        except BuildError:
            if damaged := damaged_outputs(stage.store, stage.inputs):
                remake_and_restart(name, damaged)
            raise
