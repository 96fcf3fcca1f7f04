"""The turns of a run that the schedule in test_run.py does not take. A function stands in for DVC."""

import json
import sys
from contextlib import chdir

import pyarrow as pa
import pytest
from click.testing import CliRunner

from vectorark.cli import main
from vectorark.model.record import RECORD, checkpoint_digest, write_trained
from vectorark.pipeline.takedowns import Takedown, add_takedowns
from vectorark.retraining import repository, run

LEARNT, OTHER = "a" * 64, "b" * 64
COUNTS = {"icons": {"inputs": 9, "readable": 9}}


@pytest.fixture
def retrain(tmp_path, monkeypatch):
    """In a project with a promoted model. `meanwhile` happens during training, and a run ends where judging begins."""
    CliRunner().invoke(main, ["init", str(tmp_path)])
    monkeypatch.chdir(tmp_path)
    rows = pa.table({"id": ["0" * 16], "sha256": [LEARNT], "signature": [None], "fingerprint": [None]})
    write_trained(run.PROMOTED, rows, None)
    (run.PROMOTED / RECORD).write_text('{"format_version": 1}')
    build = {"_data_digest": "one", "_counts": COUNTS}
    for name in build:
        monkeypatch.setattr(run, name, lambda name=name: build[name])
    monkeypatch.setattr(run, "_judge", lambda *_: sys.exit("judged"))
    monkeypatch.chdir("stages")  # any folder of the project will do

    def invoke(**meanwhile):
        monkeypatch.setattr(repository, "dvc", lambda *words: build.update(meanwhile if words == ("repro",) else {}))
        return CliRunner().invoke(main, ["retrain", "--from-current"]).output

    return invoke


@pytest.mark.parametrize("change", [{"_data_digest": "two"}, {"_counts": {"icons": {"inputs": 9, "readable": 8}}}])
def test_a_source_that_changes_during_training_stops_the_run(retrain, change):
    said = retrain(**change)
    assert "a source changed during the run, so nothing was promoted" in said
    assert "judged" not in said
    assert repository.last_record() is None


@pytest.mark.parametrize("sha256", [LEARNT, OTHER])
def test_a_model_that_learnt_from_a_drawing_that_was_taken_down_is_no_parent(retrain, sha256, tmp_path):
    with chdir(tmp_path):
        add_takedowns([Takedown(sha256=sha256)])
    said, is_parent = retrain(), sha256 == OTHER
    assert "judged" in said
    assert ("starting without it" in said, (tmp_path / run.PARENT).exists()) == (not is_parent, is_parent)
    pinned = json.loads((tmp_path / run.PIN).read_text())["digest"]
    assert pinned == (checkpoint_digest(tmp_path / run.PROMOTED) if is_parent else None)
