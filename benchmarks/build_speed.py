"""`dvc repro render` from an empty store, against the stock tool chain on the same mix of files, in one run.

    python benchmarks/build_speed.py CORPORA STOCK_BUILD [--sample N] [--keep DIR]

CORPORA holds twemoji.zip, openmoji.zip, lucide.zip and bootstrap.zip. STOCK_BUILD is the baseline's script. Ours is
wall time × cores ÷ kept rows; the baseline's is CPU time a row, weighted by each corpus's kept rows. A small build
runs first, so that Numba's one-time compilation is not counted. Linux only, and best on an idle machine.
"""

import argparse
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import threading
import time
import zipfile
from contextlib import redirect_stdout, suppress
from itertools import pairwise
from pathlib import Path

import psutil

from vectorark.cli.init import init

NAMES = ("twemoji", "openmoji", "lucide", "bootstrap")
WARM_UP_FILES = 40


def sample(archive: Path, size: int, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(archive) as whole, zipfile.ZipFile(folder / archive.name, "w", zipfile.ZIP_DEFLATED) as part:
        names = sorted(whole.namelist())
        for name in random.Random(0).sample(names, min(size, len(names))):
            part.writestr(name, whole.read(name))
    return folder / archive.name


def peak_megabytes(process: psutil.Process) -> float:
    found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
    return int(found[1]) / 1024 if found else 0.0


def watch_workers(project: Path, peaks: list[float], done: threading.Event) -> None:
    """A worker is a supervised child together with the process that supervises it."""
    while not done.wait(0.5):
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                if "vectorark.tables.child" in process.cmdline() and process.cwd() == str(project):
                    peaks.append(peak_megabytes(process) + peak_megabytes(process.parent()))


def build(project: Path, sources: list[Path]) -> dict:
    init.main([str(project), *(f"--source={source}" for source in sources)], standalone_mode=False)
    environment = {name: value for name, value in os.environ.items() if name not in ("VECTORARK_STORE", "RAY_ADDRESS")}
    peaks, done, log = [0.0], threading.Event(), []
    threading.Thread(target=watch_workers, args=(project, peaks, done), daemon=True).start()
    marks = [("dvc", time.monotonic())]
    command = [Path(sys.executable).with_name("dvc"), "repro", "render"]
    with subprocess.Popen(
        command, cwd=project, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as dvc:
        for line in dvc.stdout:
            log.append(line)
            if started := re.match(r"Running stage '(\w+)", line):
                marks.append((started[1], time.monotonic()))
    marks.append(("end", time.monotonic()))
    done.set()
    if dvc.returncode:
        sys.exit("".join(log))
    stages = dict.fromkeys((name for name, _ in marks[:-1]), 0.0)
    for (name, start), (_, end) in pairwise(marks):
        stages[name] += end - start
    return {"stages": stages, "peak": max(peaks), **json.loads((project / "reports/build.json").read_text())}


def stock_milliseconds(script: Path, source: Path, rows: int) -> float:
    output = subprocess.run([sys.executable, script, source, str(rows)], check=True, capture_output=True).stdout
    return json.loads(output)["total"]


def measure(arguments: argparse.Namespace, folder: Path) -> dict:
    sources = [arguments.corpora.resolve() / f"{name}.zip" for name in NAMES]
    build(folder / "warm-up", [sample(source, WARM_UP_FILES, folder / "few") for source in sources])
    if arguments.sample:
        sources = [sample(source, arguments.sample, folder / "samples") for source in sources]
    stock = {source.stem: stock_milliseconds(arguments.stock_build, source, arguments.stock_rows) for source in sources}
    ours = build(folder / "project", sources)

    cores = len(os.sched_getaffinity(0))
    cores = min(cores, int(os.environ.get("VECTORARK_WORKERS") or cores))
    per_row = {name: 1000 * seconds * cores / ours["kept"] for name, seconds in ours["stages"].items()}
    baseline = sum(stock[name] * ours["sources"][name]["kept"] for name in NAMES) / ours["kept"]
    return {
        **{name: ours[name] for name in ("inputs", "kept", "reasons")},
        "cores": cores,
        "wall_seconds": round(sum(ours["stages"].values()), 1),
        "ms_per_row_by_stage": {name: round(ms, 2) for name, ms in per_row.items()},
        "ms_per_row": round(sum(per_row.values()), 2),
        "stock_ms_per_row_by_corpus": stock,
        "stock_ms_per_row": round(baseline, 1),
        "ratio": round(baseline / sum(per_row.values()), 2),
        "peak_worker_megabytes": round(ours["peak"]),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("stock_build", type=Path)
    parser.add_argument("--sample", type=int, help="use only this many files of each corpus")
    parser.add_argument(
        "--stock-rows", type=int, default=100, help="files of each corpus on which to time the baseline"
    )
    parser.add_argument("--keep", type=Path, help="build in this new folder, and leave it")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, redirect_stdout(sys.stderr):
        result = measure(options, (options.keep or Path(scratch)).resolve())
    print(json.dumps(result, indent=2))
