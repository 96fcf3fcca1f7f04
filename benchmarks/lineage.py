"""How long the commands that read a build take, each as a whole process.

`diff` is timed if the project has a committed build. `scale.py --keep` leaves a large project.
"""

import subprocess
from pathlib import Path

from commands import cost
from options import parser_of

from vectorark.tables.dataset import read_ledger


def main():
    parser = parser_of(__doc__)
    parser.add_argument("project", type=Path, help="one that is built")
    parser.add_argument("--no-audit", action="store_true")
    options = parser.parse_args()
    ledger = read_ledger(options.project / "data/ledger")
    kept = ledger.filter(ledger["reason"].is_null())
    [row] = kept.take([len(kept) // 2]).to_pylist()
    print(f"{len(ledger):,} inputs, {len(kept):,} kept")
    commands = [("lineage", row["id"]), ("lineage", f"{row['source']}:{row['path']}", "--json"), ("gc",)]
    lock = subprocess.run(["git", "cat-file", "-e", "HEAD:./dvc.lock"], cwd=options.project, capture_output=True)
    commands += [("diff", "HEAD")] * (lock.returncode == 0) + [("audit",)] * (not options.no_audit)
    for command in commands:
        print(f"{' '.join(command)}: {cost(options.project, *command)}")


if __name__ == "__main__":
    main()
