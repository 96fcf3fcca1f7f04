"""Commands that turn each input file into one output file."""

import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import click
import cloudpickle
from tqdm import tqdm

from vectorark.rejection import Reason, Rejected
from vectorark.tables.cluster import worker_cap
from vectorark.tables.code import Code
from vectorark.tables.errors import BuildError
from vectorark.tables.supervisor import Call, Supervisor

_PATIENCE_SECONDS = 8
_SLOW_START = "Still working. The first run after an install also compiles, which takes a few minutes."


class Output(NamedTuple):
    content: bytes
    remark: str = ""  # printed beside the file's name


class Load(NamedTuple):
    """What one file may take, and how files are shared out."""

    seconds: float = 120
    megabytes: int = 4096
    batch_files: int = 32
    files_a_worker: int = 64  # fewer do not repay starting one
    most_workers: int = sys.maxsize


def cores() -> int:
    return worker_cap() or os.cpu_count() or 1


def process_files(
    work: Callable[[Path], Output], paths: Sequence[Path], suffixes: Sequence[str], out: Path, suffix: str, load: Load
) -> None:
    """Write `work(file)` to `out` for every file. One that fails gets a line and makes the exit status 1."""
    files, problems = _gather(paths, suffixes, out)
    targets = dict(zip(files, (out / f"{name}{suffix}" for name in _output_names(files)), strict=True))
    if clash := {file.resolve() for file in files}.intersection(map(Path.resolve, targets.values())):
        raise click.ClickException(f"the input {min(clash)} would be overwritten; choose another --out")
    for problem in problems:
        click.echo(problem, err=True)
    failed = len(problems)
    slow_start = threading.Timer(_PATIENCE_SECONDS, tqdm.write, (_SLOW_START, sys.stderr))
    try:
        out.mkdir(parents=True, exist_ok=True)
        if sys.stderr.isatty():
            slow_start.start()
        for file, outcome in tqdm(_outcomes(work, files, load), total=len(files), unit="file", delay=1, disable=None):
            slow_start.cancel()
            if isinstance(outcome, Rejected):
                failed += 1
                tqdm.write(" ".join(f"{click.format_filename(file)}: {outcome}".split()), sys.stderr)
                continue
            targets[file].write_bytes(outcome.content)
            if outcome.remark or targets[file].stem != file.stem:
                line = f"{click.format_filename(file)} -> {click.format_filename(targets[file])}"
                tqdm.write(f"{line}: {outcome.remark}" if outcome.remark else line)
    except (BuildError, OSError) as error:
        raise click.ClickException(str(error)) from None
    finally:
        slow_start.cancel()
    if failed:
        raise SystemExit(1)


def _gather(paths: Sequence[Path], suffixes: Sequence[str], out: Path) -> tuple[list[Path], list[str]]:
    """Each file once. Folders are searched at any depth, except for hidden files and an output folder inside them."""
    files: dict[Path, Path] = {}
    problems = []
    for path in paths:
        found = [path]
        if path.is_dir():
            inner = out.resolve() if path.resolve() in out.resolve().parents else None
            found = [
                file
                for file in sorted(path.rglob("*"))
                if file.suffix.lower() in suffixes
                and not file.is_dir()
                and not any(part.startswith(".") for part in file.relative_to(path).parts)
                and not (inner and file.resolve().is_relative_to(inner))
            ]
        if not found:
            wanted = f"{', '.join(suffixes[:-1])} or {suffixes[-1]}"
            problems.append(f"{click.format_filename(path)}: the folder has no {wanted} file")
        for file in found:
            files.setdefault(file.parent.resolve() / file.name, file)
    return list(files.values()), problems


def _output_names(files: Sequence[Path]) -> Iterator[str]:
    """The stems, numbered where one is taken. Case is ignored, as some file systems ignore it."""
    stems, used = {file.stem.casefold() for file in files}, set()
    numbers = dict.fromkeys(stems, 1)
    for file in files:
        name, stem = file.stem, file.stem.casefold()
        while name.casefold() in used or (name != file.stem and name.casefold() in stems):
            numbers[stem] += 1
            name = f"{file.stem}-{numbers[stem]}"
        used.add(name.casefold())
        yield name


def _outcomes(
    work: Callable[[Path], Output], files: Sequence[Path], load: Load
) -> Iterator[tuple[Path, Output | Rejected]]:
    """In order. The work is done in supervised children, so a crash or a hang costs one file."""

    def attempt(file: Path) -> Output:
        try:
            return work(file)
        except OSError as error:
            raise Rejected(Reason.UNREADABLE, error.strerror or str(error)) from None

    call = Call(cloudpickle.dumps(attempt), Code({}, {}, {}), load.seconds, load.megabytes)
    supervisors: dict[int, Supervisor] = {}

    def run(batch: Sequence[Path]) -> list[Output | Rejected]:
        outcomes = supervisors.setdefault(threading.get_ident(), Supervisor()).run(call, batch)
        return [outcome if isinstance(outcome, Rejected) else Output(*outcome) for outcome in outcomes]

    batches = [files[start : start + load.batch_files] for start in range(0, len(files), load.batch_files)]
    pool = ThreadPoolExecutor(min(cores(), load.most_workers, len(files) // load.files_a_worker + 1))
    try:
        for batch, outcomes in zip(batches, pool.map(run, batches), strict=True):
            yield from zip(batch, outcomes, strict=True)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        for supervisor in list(supervisors.values()):
            supervisor.abandon()  # or Ctrl-C would wait for the files in hand
        pool.shutdown()
        for supervisor in supervisors.values():
            supervisor.stop()
