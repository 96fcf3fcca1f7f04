"""`dvc repro render` from an empty store with VECTORARK_WORKERS at 1 and at 2: the times, the memory and the bytes.

    python benchmarks/two_workers.py CORPORA [--rows 20000]

The inputs are made as in scale.py. A single worker still has the other core for Ray and for its own reading and
writing. Linux only; leave the machine idle.
"""

import json
import tempfile
from pathlib import Path

from options import parser_of
from projects import build, create, differences, read_corpora, watching
from scale import WARM_UP_FILES, write_archive

SPARE = 1.02  # inputs a row, since a few are rejected


def measure(corpora: Path, rows: int, folder: Path) -> None:
    originals = [data for _, data in read_corpora(corpora)]
    build(create(folder / "warm-up", write_archive(folder / "warm-up.zip", originals, WARM_UP_FILES)))  # Numba compiles
    source, seconds = write_archive(folder / "icons.zip", originals, round(rows * SPARE)), []
    for workers in ("1", "2"):
        project = create(folder / workers, source)
        with watching(project) as watched:
            run = build(project, VECTORARK_WORKERS=workers)
        kept = json.loads((project / "reports/build.json").read_text())["kept"]
        print(f"{workers} worker(s): {kept:,} rows in {run}; a worker peaks at {max(watched.peaks):.0f} MB", flush=True)
        seconds.append(run.seconds)
    print(f"two are {seconds[0] / seconds[1]:.2f} times as fast as one")
    if different := differences(folder / "1", folder / "2"):
        raise SystemExit(f"the outputs differ: {different}")
    print("the outputs have the same bytes")


if __name__ == "__main__":
    parser = parser_of(__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--rows", type=int, default=20_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure(options.corpora, options.rows, Path(scratch))
