"""Make and build projects, for the benchmarks beside this module. Linux only."""

import hashlib
import os
import re
import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import psutil
from corpora import read_corpus

BIN = Path(sys.executable).parent
CORPORA = ("twemoji", "openmoji", "lucide", "bootstrap")
ENVIRONMENT = {name: value for name, value in os.environ.items() if name not in ("VECTORARK_STORE", "RAY_ADDRESS")}


class Run(NamedTuple):
    seconds: float
    stages: dict[str, float]  # each with DVC's hashing after it
    megabytes: float  # the peak of DVC or of a stage's own process, whichever is larger
    output: str
    cpu_seconds: float  # of DVC and the stages' own processes

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s ({', '.join(f'{name} {seconds:.1f}' for name, seconds in self.stages.items())})"


def read_corpora(folder: Path) -> list[tuple[str, bytes]]:
    return [(f"{name}/{path}", data) for name in CORPORA for path, data in read_corpus(folder / f"{name}.zip")]


def write_files(folder: Path, files) -> None:
    for name, data in files:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def create(project: Path, *sources: Path) -> Path:
    command = [BIN / "vectorark", "init", project, *(f"--source={source}" for source in sources)]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return project


def start(project: Path, output=subprocess.PIPE, **variables: str) -> subprocess.Popen:
    command, environment = [BIN / "dvc", "repro", "render"], ENVIRONMENT | variables
    return subprocess.Popen(command, cwd=project, env=environment, stdout=output, stderr=subprocess.STDOUT, text=True)


def build(project: Path, **variables: str) -> Run:
    marks, lines = [("dvc", time.monotonic())], []
    with start(project, **variables) as dvc:
        for line in dvc.stdout:
            lines.append(line)
            if started := re.match(r"Running stage '(\w+)", line):
                marks.append((started[1], time.monotonic()))
        _, status, usage = os.wait4(dvc.pid, 0)
    marks.append(("end", time.monotonic()))
    if status:
        sys.exit("".join(lines))
    stages = dict.fromkeys((name for name, _ in marks[:-1]), 0.0)
    for (name, begun), (_, ended) in pairwise(marks):
        stages[name] += ended - begun
    return Run(
        marks[-1][1] - marks[0][1], stages, usage.ru_maxrss / 1024, "".join(lines), usage.ru_utime + usage.ru_stime
    )


def peak_megabytes(process: psutil.Process) -> float:
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
    return int(found[1]) / 1024 if found else 0.0


class Watched(NamedTuple):
    peaks: list[float]  # MB of a worker: a supervised child together with the process that supervises it
    seconds: dict[int, tuple[str, float]]  # the kind and the CPU time of each of Ray's processes


def look_at(project: Path, watched: Watched) -> None:
    for process in psutil.process_iter():
        with suppress(psutil.Error, OSError):
            if process.cwd() != str(project):
                continue
            if "vectorark.tables.child" in process.cmdline():
                watched.peaks.append(peak_megabytes(process) + peak_megabytes(process.parent()))
            elif "vectorark.tables.keeper" in process.cmdline():
                for each in (process, *process.children(recursive=True)):
                    watched.seconds[each.pid] = kind_of(each), sum(each.cpu_times()[:2])


def kind_of(process: psutil.Process) -> str:
    if "vectorark.tables.child" in process.cmdline():
        return "children"
    return "workers" if process.name() in ("ray::IDLE", "ray::_call") else "services"


@contextmanager
def watching(project: Path):
    watched, done = Watched([0.0], {}), threading.Event()

    def watch() -> None:
        while not done.wait(0.5):
            look_at(project, watched)

    threading.Thread(target=watch, daemon=True).start()
    yield watched
    done.set()


def differences(project: Path, other: Path) -> list[str]:
    """The outputs' files that are not in both with the same bytes."""
    return sorted({name for name, _ in _outputs(project) ^ _outputs(other)})


def _outputs(project: Path) -> set[tuple[str, str]]:
    files = filter(Path.is_file, [*(project / "data").rglob("*"), *project.glob("quarantine/*.jsonl")])
    return {(str(file.relative_to(project)), hashlib.sha256(file.read_bytes()).hexdigest()) for file in files}
