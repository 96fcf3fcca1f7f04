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

FILE_SECONDS = 120
FILE_MEGABYTES = 4096
_BATCH_FILES = 32
_FILES_A_WORKER = 64  # fewer do not repay starting one


class Output(NamedTuple):
    content: bytes


def process_files(
    work: Callable[[Path], bytes], paths: Sequence[Path], suffixes: Sequence[str], out: Path, suffix: str
) -> None:
    """Write `work(file)` to `out` for every file. One that fails gets a line and makes the exit status 1."""
    files, problems = _gather(paths, suffixes, out)
    targets = dict(zip(files, (out / f"{name}{suffix}" for name in _output_names(files)), strict=True))
    if clash := {file.resolve() for file in files}.intersection(map(Path.resolve, targets.values())):
        raise click.ClickException(f"the input {min(clash)} would be overwritten; choose another --out")
    for problem in problems:
        click.echo(problem, err=True)
    failed = len(problems)
    try:
        out.mkdir(parents=True, exist_ok=True)
        for file, outcome in tqdm(_outcomes(work, files), total=len(files), unit="file", delay=1, disable=None):
            if isinstance(outcome, Rejected):
                failed += 1
                tqdm.write(" ".join(f"{click.format_filename(file)}: {outcome}".split()), sys.stderr)
                continue
            targets[file].write_bytes(outcome[0])
            if targets[file].stem != file.stem:
                tqdm.write(f"{click.format_filename(file)} -> {click.format_filename(targets[file])}")
    except (BuildError, OSError) as error:
        raise click.ClickException(str(error)) from None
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
            problems.append(f"{click.format_filename(path)}: the folder has no {' or '.join(suffixes)} file")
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


def _outcomes(work: Callable[[Path], bytes], files: Sequence[Path]) -> Iterator[tuple[Path, tuple[bytes] | Rejected]]:
    """In order. The work is done in supervised children, so a crash or a hang costs one file."""

    def attempt(file: Path) -> Output:
        try:
            return Output(work(file))
        except OSError as error:
            raise Rejected(Reason.UNREADABLE, error.strerror or str(error)) from None

    call = Call(cloudpickle.dumps(attempt), Code({}, {}, {}), FILE_SECONDS, FILE_MEGABYTES)
    supervisors: dict[int, Supervisor] = {}

    def run(batch: Sequence[Path]) -> list:
        return supervisors.setdefault(threading.get_ident(), Supervisor()).run(call, batch)

    batches = [files[start : start + _BATCH_FILES] for start in range(0, len(files), _BATCH_FILES)]
    pool = ThreadPoolExecutor(min(worker_cap() or os.cpu_count() or 1, len(files) // _FILES_A_WORKER + 1))
    try:
        for batch, outcomes in zip(batches, pool.map(run, batches), strict=True):
            yield from zip(batch, outcomes, strict=True)
    finally:
        pool.shutdown(cancel_futures=True)
        for supervisor in supervisors.values():
            supervisor.stop()
