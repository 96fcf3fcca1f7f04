"""A run's steps, a JSON line each. The first worker writes it, and whoever shows progress reads it."""

import json
import os
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

JOURNAL = "journal.jsonl"


class Step(NamedTuple):
    step: int
    loss: float  # nats a target token
    learning_rate: float
    tokens: int  # of targets, over all workers
    seconds: float
    data_wait: float  # the part of those seconds that the slowest worker waited for rows
    validation_loss: float | None = None
    validation_accuracy: float | None = None  # the share of target tokens ranked first, given the true ones before


def append_step(folder: Path, step: Step, durable: bool) -> None:
    with (folder / JOURNAL).open("a") as file:
        file.write(json.dumps(step._asdict()) + "\n")
        if durable:
            file.flush()
            os.fsync(file.fileno())


def rewind(folder: Path, steps: int) -> None:
    """Forget what came after the state that the run goes on from."""
    with (folder / JOURNAL).open("a+b") as file:
        file.seek(0)
        file.truncate(sum(map(len, islice(file, steps))))


def read_steps(folder: Path, skip: int = 0) -> Iterator[Step]:
    """A line that is still being written is left for the next reading."""
    with (folder / JOURNAL).open() as file:
        yield from (Step(**json.loads(line)) for line in islice(file, skip, None) if line.endswith("\n"))
