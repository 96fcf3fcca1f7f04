"""Faults done to the real processes and files of `dvc repro`. After each, the bytes must be those of a clean build."""

import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from vectorark.cli.init import init
from vectorark.tables.processes import alive

REPRO = [str(Path(sys.executable).with_name("dvc")), "repro", "render"]
SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 99 99"><path d="M5 5H95L{} {}z"/></svg>'
ROWS = 20

# Called at the start of every row function. It notes the call, and from the ninth on waits while told to.
TRAP = """
import os, pathlib, time
from vectorark.tables import runner

if "USE_RAY" in os.environ:
    runner.RAY_FROM_ROWS = 1

def trap(stage):
    calls, hold = (pathlib.Path(os.environ["TRAPS"], f"{stage}.{kind}") for kind in ("calls", "hold"))
    with calls.open("a") as file:
        print(os.getpid(), file=file)
    while hold.exists() and len(calls.read_text().split()) > 8:
        time.sleep(0.02)
"""


class Project:
    def __init__(self, folder):
        self.folder, self.traps = folder / "project", folder / "traps"
        self.traps.mkdir(exist_ok=True)
        inherited = {name: value for name, value in os.environ.items() if not re.match("RAY_|VECTORARK_", name)}
        own = {"TRAPS": str(self.traps), "DVC_SITE_CACHE_DIR": str(folder / "dvc"), "VECTORARK_WORKERS": "1"}
        self.options = {"cwd": self.folder, "env": inherited | own, "text": True}
        self.options |= {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}

    def create(self):
        icons = self.folder / "icons"
        icons.mkdir(parents=True)
        for number in range(ROWS):
            (icons / f"{number}.svg").write_text(SVG.format(5 + 22 * (number % 5), 35 + 20 * (number // 5)))
        init.main([str(self.folder), f"--source={icons}"], standalone_mode=False)
        self.edit("params.yaml", r"shard_rows: \d+", "shard_rows: 2")
        (self.folder / "stages/trap.py").write_text(TRAP)
        for stage in "normalise", "polygonise", "render":
            head = rf"(?ms)^(def {stage}_row.*?:\n)"
            self.edit(f"stages/{stage}.py", head, rf"from trap import trap\n\1    trap('{stage}')\n")
        return self

    def edit(self, name, pattern, replacement):
        text, count = re.subn(pattern, replacement, (self.folder / name).read_text(), count=1)
        assert count == 1
        (self.folder / name).write_text(text)

    def repro(self):
        done = subprocess.run(REPRO, **self.options)
        assert done.returncode == 0, done.stdout
        return done.stdout

    def calls(self, stage):
        file = self.traps / f"{stage}.calls"
        return list(map(int, file.read_text().split())) if file.exists() else []

    def held(self, stage, dvc):
        """The process that next waits inside a row of this stage."""
        before = max(len(self.calls(stage)), 8)
        while len(self.calls(stage)) <= before:
            assert dvc.poll() is None, dvc.stdout.read()
            time.sleep(0.02)
        return psutil.Process(self.calls(stage)[-1])

    def start(self, hold):
        for file in self.traps.glob("*.hold"):
            file.unlink()
        (self.traps / f"{hold}.hold").touch()
        return subprocess.Popen(REPRO, **self.options)

    def built(self):
        files = [*filter(Path.is_file, (self.folder / "data").rglob("*")), *self.folder.glob("quarantine/*.jsonl")]
        return {str(file.relative_to(self.folder)): file.read_bytes() for file in files}


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("clean")).create()
    project.repro()
    return project, project.built()


def test_kills_and_a_second_build_lose_nothing_and_repeat_only_unfinished_shards(clean, tmp_path):
    project = Project(tmp_path).create()
    with project.start("normalise") as dvc:
        stage = project.held("normalise", dvc).parent()
        for name in "dvc.lock", ".dvc/tmp/rwlock":
            (project.folder / name).write_text("")  # as they are for a moment whenever DVC writes them
        dvc.kill()
    for _ in range(600):
        time.sleep(0.05 * (alive(stage) or not (project.folder / "dvc.lock").read_text()))
    assert not alive(stage), "a stage must not outlive its dvc"

    with project.start("polygonise") as dvc:
        stage = project.held("polygonise", dvc).parent()
        second = subprocess.run(REPRO, **project.options)
        assert second.returncode
        assert "is busy" in second.stdout
        stage.kill()
        assert dvc.wait()

    project.options["env"]["USE_RAY"] = "1"
    with project.start("render") as dvc:
        worker = project.held("render", dvc).parent()
        worker.kill()
        successor = project.held("render", dvc).parent()
        assert successor != worker
        keeper = next(process for process in successor.parents() if "vectorark.tables.keeper" in process.cmdline())
        ray = keeper.children(recursive=True)
        keeper.kill()
        assert "Ray has stopped" in dvc.communicate()[0]

    del project.options["env"]["USE_RAY"]
    (project.traps / "render.hold").unlink()
    project.repro()
    assert project.built() == clean[1]
    for stage, kills in ("normalise", 1), ("polygonise", 1), ("render", 2):
        assert ROWS < len(project.calls(stage)) <= ROWS + 4 * kills  # a shard holds at most four rows
    for process in filter(alive, ray):  # Ray's agents would take a minute to notice
        process.kill()


def flip(file, *, silently=False):
    """In place, so that every hard link sees it, and leaving the file read-only, so that DVC trusts it."""
    status, data = file.stat(), bytearray(file.read_bytes())
    data[len(data) // 2] ^= 1
    file.chmod(0o644)
    file.write_bytes(data)
    file.chmod(0o444)
    if silently:
        os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))


def test_a_plain_repro_gets_over_damage_to_every_stored_file(clean):
    project, built = clean
    files = [*(project.folder / ".vectorark/store").glob("*/*/*/*"), *(project.folder / "data").rglob("*")]
    for file in {file.stat().st_ino: file for file in files if file.is_file()}.values():
        flip(file)
    project.repro()
    assert project.built() == built


def test_damage_that_dvc_cannot_see_is_mended_by_the_stage_that_reads_it(clean):
    project, built = clean
    for folder in "ingested/icons", "normalised":
        for file in (project.folder / "data" / folder).iterdir():
            flip(file, silently=True)
    for file in (project.folder / ".vectorark/store").glob("*/records/*/*"):
        file.unlink()
    shutil.rmtree(project.folder / "data/polygons")
    assert "data/normalised: a file is damaged; making it again" in project.repro()
    assert project.built() == built
    assert "Running stage" not in project.repro()


# The whole project lives on a small disk, which fills up in the middle of the build and is then given room.
ON_A_SMALL_DISK = """
set -e
cp -a project outside && mount -t tmpfs -o size=16m none project && cp -a outside/. project && cd project
(while [ ! -s "$TRAPS/polygonise.calls" ]; do sleep 0.02; done; cat /dev/zero > ballast || rm "$TRAPS"/*.hold) &
if "$@"; then exit 1; fi
wait && rm ballast && "$@" && cp -a data ../outside
"""


def test_a_full_disk_fails_the_stage_and_rejects_no_row(clean, tmp_path):
    project, private = Project(tmp_path).create(), ["unshare", "--map-root-user", "--mount"]
    if shutil.which("unshare") and subprocess.run([*private, "mount", "-t", "tmpfs", "none", tmp_path]).returncode == 0:
        (project.traps / "polygonise.hold").touch()
        done = subprocess.run(
            [*private, "sh", "-c", ON_A_SMALL_DISK, "sh", *REPRO], **project.options | {"cwd": tmp_path}
        )
        assert done.returncode == 0, done.stdout
        assert "No space left on device" in done.stdout
        project.folder = tmp_path / "outside"
    else:
        subprocess.run([*REPRO[:2], "curate"], **project.options, check=True)
        limited = ["sh", "-c", 'ulimit -f 8 && exec "$@"', "sh", sys.executable, "stages/render.py"]
        assert "File too large" in subprocess.run(limited, **project.options).stdout
        project.repro()
    assert project.built() == clean[1]
