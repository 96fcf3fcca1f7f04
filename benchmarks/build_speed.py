"""`dvc repro render` from an empty store, against the stock tool chain on the same mix of files, in one run.

    python benchmarks/build_speed.py CORPORA STOCK_BUILD [--sample N] [--keep DIR]

CORPORA holds twemoji.zip, openmoji.zip, lucide.zip and bootstrap.zip. STOCK_BUILD is the baseline's script. Ours is
wall time × cores ÷ kept rows; the baseline's is CPU time a row, weighted by each corpus's kept rows. A small build
runs first, so that Numba's one-time compilation is not counted. Linux only, and best on an idle machine.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from corpora import read_corpus
from projects import CORPORA, build, create, worker_peaks

WARM_UP_FILES = 40


def sample(archive: Path, size: int, folder: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(folder / archive.name, "w", zipfile.ZIP_DEFLATED) as part:
        for name, data in read_corpus(archive, size):
            part.writestr(name, data)
    return folder / archive.name


def stock_milliseconds(script: Path, source: Path, rows: int) -> float:
    output = subprocess.run([sys.executable, script, source, str(rows)], check=True, capture_output=True).stdout
    return json.loads(output)["total"]


def measure(arguments: argparse.Namespace, folder: Path) -> dict:
    sources = [arguments.corpora.resolve() / f"{name}.zip" for name in CORPORA]
    build(create(folder / "warm-up", *(sample(source, WARM_UP_FILES, folder / "few") for source in sources)))
    if arguments.sample:
        sources = [sample(source, arguments.sample, folder / "samples") for source in sources]
    stock = {source.stem: stock_milliseconds(arguments.stock_build, source, arguments.stock_rows) for source in sources}
    project = create(folder / "project", *sources)
    with worker_peaks(project) as peaks:
        run = build(project)
    ours = json.loads((project / "reports/build.json").read_text())

    cores = len(os.sched_getaffinity(0))
    cores = min(cores, int(os.environ.get("VECTORARK_WORKERS") or cores))
    per_row = {name: 1000 * seconds * cores / ours["kept"] for name, seconds in run.stages.items()}
    baseline = sum(stock[name] * ours["sources"][name]["kept"] for name in CORPORA) / ours["kept"]
    return {
        **{name: ours[name] for name in ("inputs", "kept", "reasons")},
        "cores": cores,
        "wall_seconds": round(run.seconds, 1),
        "ms_per_row_by_stage": {name: round(ms, 2) for name, ms in per_row.items()},
        "ms_per_row": round(sum(per_row.values()), 2),
        "stock_ms_per_row_by_corpus": stock,
        "stock_ms_per_row": round(baseline, 1),
        "ratio": round(baseline / sum(per_row.values()), 2),
        "peak_worker_megabytes": round(max(peaks)),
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
    with tempfile.TemporaryDirectory() as scratch:
        result = measure(options, (options.keep or Path(scratch)).resolve())
    print(json.dumps(result, indent=2))
