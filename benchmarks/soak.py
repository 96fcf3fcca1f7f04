"""Kill a build's processes at seeded random moments, and compare what it makes in the end with a clean build.

CORPORA holds twemoji.zip, openmoji.zip, lucide.zip and bootstrap.zip. Each round waits until a chosen stage runs, then
for a random part of that stage's time, and sends SIGKILL to one kind of process, or to all but the guard of
dvc.lock. A build that fails is started again with a plain `dvc repro render`. The exit status is 1 if any row is lost
or repeated, any byte differs, or any finished shard was made twice.
"""

import ctypes
import random
import re
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import psutil
from commands import configure
from options import parser_of
from projects import build, create, differences, read_corpora, start, write_files

from vectorark.tables.dataset import SPLITS, read_ledger, read_split

STAGES = ("ingest", "normalise", "polygonise", "curate", "render")
KINDS = {
    "dvc": "dvc repro",
    "stage": r"^\S+ stages/\w+\.py",
    "keeper": r"tables\.keeper",
    "worker": r"^ray::_call",
    "child": r"tables\.child",
    "everything": r"^(?!.*tables\.guard)",
}
SHARD_ROWS = 16
_SET_CHILD_SUBREAPER = 36


def own_processes(pattern: str) -> list[psutil.Process]:
    """Only this script's descendants. It adopts orphans, so Ray's processes stay among them."""
    found = []
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if (command := " ".join(process.cmdline())) and re.search(pattern, command):
                found.append(process)
    return found


def kill(processes: list[psutil.Process]) -> None:
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def finished_shards(project: Path) -> dict[Path, int]:
    return {file: file.stat().st_mtime_ns for file in project.glob(".vectorark/store/*/objects/*/*")}


def has_reached(log: Path, stage: str) -> bool:
    return any(f"Running stage '{name}" in log.read_text() for name in STAGES[STAGES.index(stage) :])


def soak(project: Path, seconds: dict[str, float], kills: int, chance: random.Random) -> tuple[int, int]:
    """How many kills were made before the build could finish, and how many stored files were written twice."""
    log, dvc, seen, repeated, made = project.with_suffix(".log"), None, {}, 0, 0
    used = Counter()
    while made < kills:
        if dvc is None or dvc.poll():
            with log.open("w") as output:
                dvc = start(project, output)
        stage, restarted = STAGES[made * len(STAGES) // kills], not log.read_text()
        while dvc.poll() is None and not has_reached(log, stage):
            time.sleep(0.02)
        time.sleep(chance.uniform(0, seconds[stage] * 0.4))
        if dvc.poll() == 0:
            break
        if dvc.poll() and restarted:
            sys.exit(f"a run that nobody killed has failed:\n{log.read_text()}")
        if victims := {kind: found for kind, pattern in KINDS.items() if (found := own_processes(pattern))}:
            kind = min(chance.sample(list(victims), len(victims)), key=used.__getitem__)  # so that all get a turn
            used[kind] += 1
            kill(victims[kind] if kind == "everything" else [chance.choice(victims[kind])])
            made += 1
            running = re.findall(r"Running stage '(\w+)", log.read_text())
            print(f"{made:3}: killed {kind} during {running[-1] if running else 'start-up'}", flush=True)
            if kind in ("dvc", "stage", "everything"):
                dvc.wait()
        now = finished_shards(project)
        repeated += sum(seen[file] != written for file, written in now.items() if file in seen)
        seen = now
    dvc.wait()
    build(project)
    return made, repeated + sum(finished_shards(project).get(file) != written for file, written in seen.items())


def new_project(folder: Path, source: Path) -> Path:
    configure(create(folder, source), ingest={"shard_rows": SHARD_ROWS})
    return folder


def account(project: Path, names: list[str]) -> tuple[int, int]:
    """How many rows the ledger and the dataset have lost, and how many they repeat."""
    ledger = read_ledger(project / "data/ledger").to_pylist()
    ids = [name for split in SPLITS for name in read_split(project / "data/dataset", split)["id"].to_pylist()]
    expected = Counter(names) + Counter(row["id"] for row in ledger if row["outcome"] == "kept")
    found = Counter(row["path"] for row in ledger) + Counter(ids)
    return (expected - found).total(), (found - expected).total()


def measure(corpora: Path, size: int, kills: int, seed: int, scratch: Path) -> bool:
    """If a build finishes before the kills are spent, the rest go to a new one."""
    chance = random.Random(seed)
    files = chance.sample(read_corpora(corpora), size)
    write_files(scratch / "icons", files)
    clean = new_project(scratch / "clean", scratch / "icons")
    seconds = build(clean).stages
    while kills:
        project = new_project(Path(tempfile.mkdtemp(dir=scratch)), scratch / "icons")
        made, twice = soak(project, seconds, kills, chance)
        (lost, repeated), different = account(project, [name for name, _ in files]), differences(project, clean)
        print(f"{made} kills: {lost} rows lost, {repeated} repeated, {twice} shards made twice; differing: {different}")
        if lost or repeated or twice or different:
            return False
        kills -= made
    return True


def main():
    parser = parser_of(__doc__)
    parser.add_argument("corpora", type=Path)
    parser.add_argument("--kills", type=int, default=20)
    parser.add_argument("--files", type=int, default=600)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    ctypes.CDLL(None).prctl(_SET_CHILD_SUBREAPER, 1)
    with tempfile.TemporaryDirectory() as folder:
        try:
            sys.exit(not measure(options.corpora, options.files, options.kills, options.seed, Path(folder)))
        finally:
            kill(own_processes(""))


if __name__ == "__main__":
    main()
