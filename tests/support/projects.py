"""A project made by `vectorark init` and built by the real DVC, which is called without activating anything."""

import copy
import os
import re
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
from ruamel.yaml import YAML

BIN = Path(sys.executable).parent
BOX = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 99 99"><path d="M10 20h{}v30H10z" fill="{}"/></svg>'


class Project:
    def __init__(self, folder, *sources, **environment):
        self.folder = folder
        inherited = {
            name: value for name, value in os.environ.items() if not re.match("RAY_|VECTORARK_|VIRTUAL_", name)
        }
        self.environment = inherited | {"PATH": os.defpath, "DVC_SITE_CACHE_DIR": f"{folder}-dvc"} | environment
        command = [BIN / "vectorark", "init", folder, *(f"--source={source}" for source in sources)]
        subprocess.run(command, env=self.environment, check=True)

    def run(self, *command):
        subprocess.run(command, cwd=self.folder, env=self.environment, check=True)

    def clone(self, folder):
        """Commit and push, then clone and pull, as a colleague would."""
        self.run(BIN / "dvc", "remote", "add", "--default", "--force", "shared", f"{self.folder}-remote")
        self.run(BIN / "dvc", "push", "render", "--with-deps")
        self.run("git", "add", "--all")
        self.run("git", "-c", "user.name=Test", "-c", "user.email=test@example.org", "commit", "--message=Build")
        self.run("git", "clone", ".", folder)
        clone = copy.copy(self)
        clone.folder = folder
        clone.run(BIN / "dvc", "pull", "render", "--with-deps")
        return clone

    def repro(self, *arguments, status=0):
        """Run DVC, keep what it prints, and give the stages that it ran."""
        command = [BIN / "dvc", "repro", *arguments]
        done = subprocess.run(command, cwd=self.folder, env=self.environment, capture_output=True, text=True)
        self.output = done.stdout + done.stderr
        assert bool(done.returncode) == bool(status), self.output
        assert "Traceback" not in self.output
        return re.findall(r"Running stage '(.*)'", done.stdout)

    def set(self, section, **values):
        params = YAML().load(self.folder / "params.yaml")
        params[section].update(values)
        YAML().dump(params, self.folder / "params.yaml")

    def ledger(self):
        return {(row["source"], row["path"]): row for row in pq.read_table(self.folder / "data/ledger").to_pylist()}

    def files(self, folder):
        files = filter(Path.is_file, (self.folder / folder).rglob("*"))
        return {str(file.relative_to(self.folder / folder)): file.read_bytes() for file in files}


def folder_of(path, files):
    path.mkdir(exist_ok=True)
    for name, text in files.items():
        (path / name).write_text(text)
    return path
