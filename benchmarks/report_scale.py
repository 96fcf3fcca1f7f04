"""Time the report on a copy of a built project, with millions of synthetic rows added to its ledger."""

import shutil
import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from commands import cost
from options import parser_of

from vectorark.lineage.builds import PAGE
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
    return f"{cost(project, 'report')}; a page of {(project / PAGE).stat().st_size / 1000:,.0f} kB"


def main():
    parser = parser_of(__doc__)
    parser.add_argument("project", type=Path, help="one that is built")
    parser.add_argument("--rows", type=int, default=5_000_000)
    parser.add_argument("--file-rows", type=int, default=1024)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        copy = shutil.copytree(options.project, Path(scratch, "project"), symlinks=True)
        print(f"as built: {measure(copy)}")
        write_ledger(copy / "data/ledger", options.rows, options.file_rows)
        print(f"with {options.rows:,} more inputs: {measure(copy)}")


if __name__ == "__main__":
    main()
