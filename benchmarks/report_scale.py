"""Time the report on a copy of a built project, with millions of synthetic rows added to its ledger.

python benchmarks/report_scale.py PROJECT [--rows 5000000] [--file-rows 1024]
"""

import argparse
import os
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from vectorark.rejection import Reason

SOURCES, LICENCES, STAGES = 3000, 5000, ("ingest", "normalise", "polygonise", "curate", "render")


def write_ledger(folder: Path, rows: int, file_rows: int) -> None:
    """A third are rejected, for every reason that there is. The project's own files stay, and give the pictures."""
    rng, reasons = np.random.default_rng(0), pa.array(list(map(str, Reason)))
    sources = pa.array([f"source-{number}" for number in range(SOURCES)])
    licences = pa.array([f"LicenseRef-{number}" for number in range(LICENCES)])
    for start in range(0, rows, file_rows):
        size = min(file_rows, rows - start)
        hashes = pa.array([rng.bytes(32 * size).hex()]).buffers()[2]
        sha256 = pa.Array.from_buffers(pa.binary(64), size, [None, hashes]).cast(pa.string())
        is_kept, kinds = rng.random(size) > 1 / 3, rng.zipf(1.5, size) % len(reasons)
        reason = reasons.take(pa.array(kinds, mask=is_kept))
        columns = {
            "id": pc.utf8_slice_codeunits(sha256, 0, 16),
            "sha256": sha256,
            "source": sources.take(np.arange(start, start + size) * SOURCES // rows),
            "path": pc.binary_join_element_wise("drawings/", pc.utf8_slice_codeunits(sha256, 40), ".svg", ""),
            "licence": licences.take(rng.zipf(1.2, size) % LICENCES),
            "outcome": pc.if_else(is_kept, "kept", "rejected"),
            "stage": pa.array(STAGES).take(pa.array(kinds % len(STAGES), mask=is_kept)),
            "reason": reason,
            "detail": pc.binary_join_element_wise("a sentence about", reason, " "),
        }
        pq.write_table(pa.table(columns), folder / f"ledger-{start:09}.parquet")


def measure(project: Path) -> str:
    os.chdir(project)
    _, status, usage = os.wait4(os.posix_spawn(sys.executable, [sys.executable, "stages/report.py"], os.environ), 0)
    if status:
        sys.exit("the report failed")
    return f"{usage.ru_utime + usage.ru_stime:.1f} s of CPU, {usage.ru_maxrss / 1024:.0f} MB at the peak"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--file-rows", type=int, default=1024)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(arguments.project, Path(scratch, "project"), symlinks=True)
        print(f"as built: {measure(copy)}")
        write_ledger(copy / "data/ledger", arguments.rows, arguments.file_rows)
        print(f"with {arguments.rows:,} more inputs: {measure(copy)}")
