"""Commands that turn each input file into one output file."""

import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import click
from tqdm import tqdm

from vectorark.rejection import Rejected
from vectorark.scoring.matching import files_in
from vectorark.tables.errors import BuildError
from vectorark.tables.local import Load, map_supervised

_PATIENCE_SECONDS = 8
_SLOW_START = "Still working. The first run after an install also compiles, which takes about a minute."


class Output(NamedTuple):
    content: bytes
    remark: str = ""  # printed beside the file's name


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
    outcomes = zip(files, map_supervised(work, files, load), strict=True)
    slow_start = threading.Timer(_PATIENCE_SECONDS, tqdm.write, (_SLOW_START, sys.stderr))
    try:
        out.mkdir(parents=True, exist_ok=True)
        if sys.stderr.isatty():
            slow_start.start()
        for file, outcome in tqdm(outcomes, total=len(files), unit="file", delay=1, disable=None):
            slow_start.cancel()
            if isinstance(outcome, Rejected):
                failed += 1
                tqdm.write(" ".join(f"{click.format_filename(file)}: {outcome}".split()), sys.stderr)
                continue
            content, remark = outcome
            targets[file].write_bytes(content)
            if remark or targets[file].stem != file.stem:
                line = f"{click.format_filename(file)} -> {click.format_filename(targets[file])}"
                tqdm.write(f"{line}: {remark}" if remark else line)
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
        found = [path / name for name in files_in(path, suffixes, out)] if path.is_dir() else [path]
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
