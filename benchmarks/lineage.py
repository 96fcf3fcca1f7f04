"""How long the commands that read a build take, each as a whole process.

    python benchmarks/lineage.py PROJECT [--no-audit]

PROJECT is built already; `scale.py --keep` leaves a large one. `diff` is timed if it has a committed build.
"""

import argparse
import os
import subprocess
import time
from pathlib import Path

from projects import BIN

from vectorark.tables.dataset import read_ledger


def timed(project: Path, *arguments: str) -> None:
    begun = time.monotonic()
    process = subprocess.Popen([BIN / "vectorark", *arguments], cwd=project, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    figures = f"{time.monotonic() - begun:7.2f} s, {usage.ru_utime + usage.ru_stime:7.2f} s of CPU"
    print(f"{figures}, {usage.ru_maxrss / 1024:6,.0f} MB, exit {os.waitstatus_to_exitcode(status)}:", *arguments)


def measure(project: Path, audit: bool) -> None:
    ledger = read_ledger(project / "data/ledger")
    kept = ledger.filter(ledger["reason"].is_null())
    [row] = kept.take([len(kept) // 2]).to_pylist()
    print(f"{len(ledger):,} inputs, {len(kept):,} kept")
    timed(project, "lineage", row["id"])
    timed(project, "lineage", f"{row['source']}:{row['path']}", "--json")
    if not subprocess.run(["git", "cat-file", "-e", "HEAD:./dvc.lock"], cwd=project, capture_output=True).returncode:
        timed(project, "diff", "HEAD")
    timed(project, "gc")
    if audit:
        timed(project, "audit")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("project", type=Path)
    parser.add_argument("--no-audit", action="store_true")
    options = parser.parse_args()
    measure(options.project, not options.no_audit)
