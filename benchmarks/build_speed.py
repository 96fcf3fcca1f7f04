"""`dvc repro render` from an empty store, against the stock tool chain on the same mix of files, in one run.

    python benchmarks/build_speed.py CORPORA STOCK_BUILD [--files N] [--cold] [--keep DIR]

CORPORA holds twemoji.zip, openmoji.zip, lucide.zip and bootstrap.zip. STOCK_BUILD is the baseline's script. Ours is
wall time × cores ÷ kept rows; the baseline's is CPU time a row, weighted by each corpus's kept rows. A small build
runs first, so that Numba's one-time compilation is not counted. Linux only, and best on an idle machine.

The baseline runs before and after the build, and its mean is taken, since a shared machine's speed drifts.
The milliseconds are divided in two ways: by stage, and by the kind of process whose CPU time they are. Those of the
supervised children, which run the row functions, are divided again by step.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import zipfile
from collections import Counter
from functools import partial
from pathlib import Path

from corpora import read_corpus
from options import parser_of
from projects import CORPORA, Run, Watched, build, create, watching
from row_steps import shares_of_steps

WARM_UP_FILES = 40
KINDS = {"children": "row functions", "workers": "Ray's workers, reading and writing shards", "services": "Ray itself"}


def sample(archive: Path, size: int, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(folder / archive.name, "w", zipfile.ZIP_DEFLATED) as part:
        for name, data in read_corpus(archive, size):
            part.writestr(name, data)
    return folder / archive.name


def stock_milliseconds(script: Path, source: Path, rows: int) -> float:
    output = subprocess.run([sys.executable, script, source, str(rows)], check=True, capture_output=True).stdout
    return json.loads(output)["total"]


def by_process(run: Run, watched: Watched, cores: int) -> dict[str, float]:
    seconds = Counter({"DVC and the stages' scripts": run.cpu_seconds})
    for kind, spent in watched.seconds.values():
        seconds[KINDS[kind]] += spent
    return {**seconds, "idle, or uncounted": cores * run.seconds - seconds.total()}


def rounded(values: dict[str, float], factor: float) -> dict[str, float]:
    return {name: round(value * factor, 2) for name, value in values.items()}


def measure(arguments: argparse.Namespace, folder: Path) -> dict:
    sources = [arguments.corpora.resolve() / f"{name}.zip" for name in CORPORA]
    build(create(folder / "warm-up", *(sample(source, WARM_UP_FILES, folder / "few") for source in sources)))
    if arguments.files:
        sources = [sample(source, arguments.files, folder / "samples") for source in sources]
    time_stock = partial(stock_milliseconds, arguments.stock_build, rows=arguments.stock_rows)
    before = {source: time_stock(source) for source in sources}
    project = create(folder / "project", *sources)
    with watching(project) as watched:
        run = build(project, **({"NUMBA_CACHE_DIR": str(folder / "compiled")} if arguments.cold else {}))
    stock = {source.stem: round((before[source] + time_stock(source)) / 2, 1) for source in sources}
    ours = json.loads((project / "reports/build.json").read_text())

    cores = len(os.sched_getaffinity(0))
    cores = min(cores, int(os.environ.get("VECTORARK_WORKERS") or cores))
    per_row, processes = 1000 / ours["kept"], by_process(run, watched, cores)
    total, in_rows = per_row * cores * run.seconds, per_row * processes.get(KINDS["children"], 0)
    baseline = sum(stock[name] * ours["sources"][name]["kept"] for name in CORPORA) / ours["kept"]
    return {
        **{name: ours[name] for name in ("inputs", "kept", "reasons")},
        "cores": cores,
        "wall_seconds": round(run.seconds, 1),
        "ms_per_row_by_stage": rounded(run.stages, per_row * cores),
        "ms_per_row_by_process": rounded(processes, per_row),
        "ms_per_row_by_step": {stage: rounded(shares, in_rows) for stage, shares in shares_of_steps(project).items()},
        "ms_per_row": round(total, 2),
        "stock_ms_per_row_by_corpus": stock,
        "stock_ms_per_row": round(baseline, 1),
        "ratio": round(baseline / total, 2),
        "peak_worker_megabytes": round(max(watched.peaks)),
    }


if __name__ == "__main__":
    parser = parser_of(__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("stock_build", type=Path)
    parser.add_argument("--files", type=int, help="use only this many files of each corpus")
    parser.add_argument(
        "--stock-rows", type=int, default=100, help="files of each corpus on which to time the baseline"
    )
    parser.add_argument("--cold", action="store_true", help="start with no compiled code, and count compiling")
    parser.add_argument("--keep", type=Path, help="build in this new folder, and leave it")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        result = measure(options, (options.keep or Path(scratch)).resolve())
    print(json.dumps(result, indent=2))
