import os
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from vectorark.cli.init import init
from vectorark.model import extra
from vectorark.settings import load_settings

ROOT = Path(__file__).parents[2]


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda folder, *sources: CliRunner().invoke(init, [folder, *(f"--source={source}" for source in sources)])


def test_without_sources_it_is_the_checkouts_own_project(run):
    assert run("project").exit_code == 0
    assert Path("project/.git").is_dir()
    for name in ("dvc.yaml", "params.yaml", ".dvc/config", "stages/render.py", "quarantine/render.jsonl"):
        assert Path("project", name).read_bytes() == (ROOT / name).read_bytes()
    assert Path("project/pipelines/Dockerfile").read_bytes() == (ROOT / "pipelines/Dockerfile").read_bytes()


def test_sources_are_named_by_their_stems_and_claim_no_licence(run, tmp_path):
    paths = ["a/icons.zip", "b/icons.tar.gz", "b/Icons.jsonl", "my icons: v1.2.zip", "2024.zip", "project/图标.zip"]
    for path in paths:
        Path(path).parent.mkdir(exist_ok=True)
        Path(path).touch()
    assert "'unknown'" in run("project", *paths, "a/../a/icons.zip", "b/").output
    settings = load_settings("project/params.yaml")
    assert list(settings.sources) == ["icons", "icons-2", "Icons-3", "my-icons-v1-2", "2024", "图标", "b"]
    assert {source.licence for source in settings.sources.values()} == {"unknown"}
    assert (settings.sources["icons"].path, settings.sources["图标"].path) == (str(tmp_path / paths[0]), "图标.zip")
    assert settings.demo == {}


def test_nothing_is_overwritten(run):
    Path("params.yaml").write_text("mine")
    assert "already has params.yaml" in run(".").output
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"params.yaml": "mine"}


@pytest.mark.parametrize(("source", "message"), [("nowhere.zip", "does not exist"), (".", "inside its source")])
def test_a_bad_source_is_refused_before_anything_is_made(source, message, run):
    result = run("project", source)
    assert result.exit_code != 0
    assert message in result.output
    assert not Path("project").exists()


def test_the_other_parameters_are_spelt_as_they_were(run):
    Path("icons").mkdir()
    run("project", "icons")
    ours, shipped = ((folder / "params.yaml").read_text().partition("\ningest:") for folder in (Path("project"), ROOT))
    assert ours[2] == shipped[2]


def test_a_tilde_that_the_shell_left_is_the_home_folder(run, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    Path("home/My Drawings").mkdir(parents=True)
    assert run("~/project", "~/My Drawings").exit_code == 0
    assert load_settings("home/project/params.yaml").sources["My-Drawings"].path == str(tmp_path / "home/My Drawings")
    assert not Path("~").exists()


def test_it_says_which_dvc_to_run_and_what_training_lacks(run, monkeypatch):
    own = Path(sys.executable).with_name("dvc")
    monkeypatch.setenv("PATH", f"{own.parent}:{os.defpath}")
    assert "`dvc repro render` there.\nWithout `render`" in run("active").output
    monkeypatch.setenv("PATH", os.defpath)
    monkeypatch.setattr(extra, "find_spec", lambda name: None)
    said = run("bare").output
    assert f"`{own} repro render`" in said
    assert "training needs torch, transformers, dvclive and peft: install the `train` extra" in said
    assert f"`{sys.executable} -m pip install 'vectorark[train]'`" in said


def test_without_git_it_says_what_to_install(run, monkeypatch):
    monkeypatch.setenv("PATH", "/nowhere")
    assert "git is not on the PATH; install it" in run("project").output
    assert not Path("project").exists()
