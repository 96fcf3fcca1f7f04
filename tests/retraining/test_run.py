"""The whole command, with real DVC, git and training, in an environment as bare as cron's."""

import hashlib
import json
import os
import subprocess
import sys
from itertools import count
from pathlib import Path

from ruamel.yaml import YAML

from vectorark.model.record import checkpoint_digest, read_record, read_trained
from vectorark.pipeline.identity import split_of

BIN = Path(sys.executable).parent
SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 99 99"><path d="M5 5H95L{} {}z"/><!--{}--></svg>'


def draw(folder, name, apex, split):
    texts = (SVG.format(*apex, salt) for salt in count())
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(next(t for t in texts if split_of(hashlib.sha256(t.encode()).hexdigest()) == split))


def test_a_schedule_of_runs(tmp_path):
    icons, more, project = tmp_path / "icons", tmp_path / "more", tmp_path / "project"
    for index, apex in enumerate([(5, 95), (95, 95), (50, 95), (5, 45), (95, 45)]):
        draw(icons, f"{index}.svg", apex, "train" if index else "test")
    environment = {name: os.environ[name] for name in ("HOME", "PYTHONPATH", "XDG_CACHE_HOME") if name in os.environ}
    environment |= {"PATH": os.defpath, "DVC_SITE_CACHE_DIR": str(tmp_path / "dvc"), "GIT_CONFIG_GLOBAL": os.devnull}

    def run(*command, status=0, cwd=project):
        done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    def configure(**sections):
        params = YAML().load(project / "params.yaml")
        for name, values in sections.items():
            params[name].update(values)
        YAML().dump(params, project / "params.yaml")

    def record(number):
        return json.loads(run("git", "show", f"HEAD:retraining/{number:04}.json"))

    retrain, promoted = (BIN / "vectorark", "retrain"), project / "models/promoted"
    run(BIN / "vectorark", "init", project, "--source", icons, cwd=tmp_path)
    run("git", "init", "--bare", tmp_path / "origin")
    run("git", "remote", "add", "origin", tmp_path / "origin")
    run("git", "config", "push.default", "current")
    (project / ".dvc/config.local").write_text(f"[core]\nremote = r\n['remote \"r\"']\nurl = {tmp_path / 'remote'}\n")
    configure(
        train={"steps": 2, "layers": 1},
        evaluate={"max_new_tokens": 4, "learned": False, "systems": ["model"]},
        retrain={"min_rows": 0},
    )

    assert "was promoted" in run(*retrain)
    first = checkpoint_digest(promoted)
    assert (record(1)["candidate"], record(1)["parent"], record(1)["test_rows"]["scored"]) == (first, None, 1)
    assert {"dvc.lock", "retraining/promoted.dvc"} < set(committed := run("git", "ls-files").split())
    assert "params.yaml" not in committed
    assert "params.yaml" in record(1)["uncommitted"]

    # As if killed between its commit and the exchange of folders.
    promoted.rename(project / "models/.promoted.draft")
    said = run(*retrain, "--from-current")
    assert "nothing is new" in said
    assert "Running stage" not in said
    assert (checkpoint_digest(promoted), run("git", "rev-list", "--count", "HEAD")) == (first, "1\n")

    whole = (icons / "4.svg").read_text()
    (icons / "4.svg").write_text("")
    assert "source icons has shrunk from 5 to 4 readable inputs" in run(*retrain, status=1)
    (icons / "4.svg").write_text(whole)

    # The new test row nearly duplicates one that the first model trained on.
    draw(more, "twin.svg", (50.4, 95), "test")
    draw(icons, "5.svg", (50, 45), "train")
    configure(sources={"more": {"path": str(more), "licence": "MIT"}}, retrain={"min_rows": 1})
    said = run(*retrain, "--from-current")
    assert "hard: 0 unseen test rows" in said
    assert "or lower retrain.min_rows" in said
    assert record(2)["test_rows"] == {"all": 2, "unseen": 1, "scored": 1}
    assert (record(2)["promoted"], checkpoint_digest(promoted)) == (False, first)
    assert not (tmp_path / "remote").exists()
    assert run("git", "ls-remote", "origin") == ""

    configure(retrain={"min_rows": 0, "max_ssim_fall": 1, "max_mse_rise": 1, "max_failed_rise": 1})
    assert "Running stage 'train'" not in run(*retrain, "--from-current", "--push")
    assert record(3)["parent"] == read_record(promoted)["parent"] == first != checkpoint_digest(promoted)
    assert read_trained(promoted).num_rows == 5
    assert run("git", "rev-parse", "HEAD").strip() in run("git", "ls-remote", "origin")
    weights = hashlib.md5((project / "models/parent/model.safetensors").read_bytes()).hexdigest()
    assert (tmp_path / "remote/files/md5" / weights[:2] / weights[2:]).exists()
    assert "up to date" in run(BIN / "dvc", "status", "dvc.yaml", "retraining/promoted.dvc", "retraining/parent.dvc")

    # As after `git pull` with no `dvc pull`: the folder is not the model that the commit names.
    (promoted / "stale").touch()
    assert "is not the model that retraining/promoted.dvc names" in run(*retrain, status=1)
    assert "models/promoted does not have the hash" in run(BIN / "vectorark", "audit", "--sample=0", status=1)
