import os
from pathlib import Path

import pytest

from vectorark.retraining.repository import commit, git, last_record, locked, require_branch
from vectorark.tables.errors import BuildError


@pytest.fixture(autouse=True)
def _repository(tmp_path, monkeypatch):
    """With no identity and no commit, as in a new container."""
    monkeypatch.chdir(tmp_path)
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    git("init")
    git("config", "user.useConfigOnly", "true")


def test_a_commit_takes_its_own_files_and_leaves_the_users_as_they_were():
    commit({Path("edited"): "one"}, [], "first")
    for name in "edited", "staged", "untracked", "built":
        Path(name).write_text("two")
    git("add", "staged")
    commit({Path("retraining/0001.json"): '{"format": 1, "run": 1}'}, [Path("built")], "run")
    assert git("show", "--name-only", "--format=").split() == ["built", "retraining/0001.json"]
    assert git("status", "--porcelain").splitlines() == [" M edited", "A  staged", "?? untracked"]
    Path("retraining/0002.json").write_text('{"format": 1, "run": 2}')
    assert last_record()["run"] == 1


def test_a_refused_commit_leaves_no_trace():
    commit({Path("pointer"): "old"}, [], "first")
    hook = Path(".git/hooks/pre-commit")
    hook.parent.mkdir(exist_ok=True)
    hook.write_text("#!/bin/sh\necho not today; exit 1")
    hook.chmod(0o755)
    with pytest.raises(BuildError, match="not today"):
        commit({Path("pointer"): "new", Path("record"): "new"}, [], "second")
    assert (git("status", "--porcelain"), Path("pointer").read_text()) == ("", "old")


def test_a_detached_head_is_refused():
    require_branch()
    commit({Path("file"): ""}, [], "first")
    git("checkout", "--detach")
    with pytest.raises(BuildError, match="on no branch"):
        require_branch()


def test_one_run_at_a_time():
    with locked(), pytest.raises(BuildError, match="another `vectorark retrain` is running"), locked():
        pass
