"""The manual's examples that read a built project. tests/test_docs.py runs the others."""

import shutil

import datasets
import pytest
from manual import ROOT, examples, needs_a_build


@pytest.mark.parametrize("example", examples("python", needs_a_build))
def test_an_example_runs_in_a_project(example, project, tmp_path, monkeypatch):
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    shutil.copytree(ROOT / "tests/model/release-0.1", "models/vectorizer")
    exec(example, {})
