"""One small project with two commits, built by the real DVC. Each test gets a copy of its own."""

import fcntl
import hashlib
import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from itertools import count
from pathlib import Path

import pyarrow as pa
import pytest
from click.testing import CliRunner
from ruamel.yaml import YAML

from vectorark.cli import main
from vectorark.model.record import RECORD, write_trained
from vectorark.pipeline.identity import split_of
from vectorark.tables.dataset import dataset_digest, read_split

BIN = Path(sys.executable).parent
AWKWARD = "<b>\x1b[2J*é.svg"


def drawing(number, split="train", colour="red"):
    """Bars whose heights are the number's digits in base 3, padded until its hash falls in `split`."""
    bars = "".join(f"M{10 + 20 * place} 90h12v{-20 - 30 * (number // 3**place % 3)}h-12z" for place in range(4))
    svg = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 99 99"><path d="{bars}" fill="{colour}"/></svg>'
    padded = (f"{svg}<!--{padding}-->" for padding in count())
    return next(text for text in padded if split_of(hashlib.sha256(text.encode()).hexdigest()) == split)


class Project:
    drawing = staticmethod(drawing)

    def __init__(self, folder):
        self.folder = folder

    def shell(self, *command):
        kept = {name: value for name, value in os.environ.items() if not re.match("RAY_|VECTORARK_|GIT_", name)}
        people = {f"GIT_{role}_{what}": "test" for role in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}
        environment = kept | people | {"PATH": f"{BIN}:{os.defpath}", "DVC_SITE_CACHE_DIR": f"{self.folder}-dvc"}
        done = subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout + done.stderr

    def commit(self, tag):
        self.shell("git", "add", "--all")
        self.shell("git", "commit", "--quiet", "--message", tag)
        self.shell("git", "tag", tag)

    def set(self, *keys, **values):
        section = params = YAML().load(self.folder / "params.yaml")
        for key in keys:
            section = section[key]
        section.update(values)
        YAML().dump(params, self.folder / "params.yaml")

    def run(self, *arguments, status=0):
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.output

    def ask(self, *arguments, status=0):
        return json.loads(self.run(*arguments, "--json", status=status))

    def files(self):
        files = (file for file in self.folder.rglob("*") if file.is_file() and ".git" not in file.parts)
        return {file: file.read_bytes() for file in files if "installed" not in file.parts}


def first_build(project):
    icons = project.folder / "icons"
    icons.mkdir(parents=True)
    splits = {0: "test", 1: "test", 2: "validation"}
    for number in range(10):
        (icons / f"{number}.svg").write_text(drawing(number, splits.get(number, "train")))
    (icons / AWKWARD).write_text(drawing(10))
    (icons / "cut.svg").write_text("<svg")
    with zipfile.ZipFile(icons / "set.zip", "w") as archive:
        archive.writestr("inner/a.svg", drawing(20))
        archive.writestr("inner/twin.svg", drawing(0, "test"))
    rows = [{"id": "k", "svg": drawing(30), "terms": "CC0-1.0"}, {"id": "m", "svg": drawing(31)}]
    (project.folder / "table.jsonl").write_text("\n".join(map(json.dumps, rows)))
    project.shell("vectorark", "init", ".", "--source=icons", "--source=table.jsonl")
    project.set("sources", "icons", licence="MIT", credit="The <Icons> Authors")
    project.set("sources", "table", licence_column="terms")
    project.set("ingest", shard_rows=4)
    project.shell("dvc", "repro", "render")
    project.commit("one")

    checkpoint, trained = project.folder / "models/promoted", read_split(project.folder / "data/dataset", "train")
    unknown = pa.nulls(len(trained))
    write_trained(checkpoint, trained.append_column("signature", unknown).append_column("fingerprint", unknown), None)
    record = {"format_version": 1, "data_digest": dataset_digest(project.folder / "data/dataset")}
    (checkpoint / RECORD).write_text(json.dumps(record))


def second_build(project):
    icons = project.folder / "icons"
    (icons / "3.svg").unlink()
    (icons / "4.svg").write_text(drawing(40))
    (icons / "5.svg").rename(icons / "moved.svg")
    (icons / "new.svg").write_text(drawing(41))
    (icons / "rival.svg").write_text(drawing(30, colour="blue"))
    project.set("render", scaled_share=0.6)
    project.shell("dvc", "repro", "render")
    project.commit("two")


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """Test processes share it, and the first to come builds it."""
    base = tmp_path_factory.getbasetemp()
    project = Project((base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "lineage-project")
    with project.folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not project.folder.exists():
            first_build(project)
            second_build(project)
    return project


@pytest.fixture
def project(built, tmp_path, monkeypatch):
    shutil.copytree(built.folder, tmp_path / "project", symlinks=True)
    monkeypatch.chdir(tmp_path / "project")
    for name in ("RAY_ADDRESS", "VECTORARK_STORE"):
        monkeypatch.delenv(name, raising=False)
    return Project(tmp_path / "project")
