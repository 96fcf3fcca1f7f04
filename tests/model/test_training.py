import csv
import json
import runpy
import signal
import subprocess
import sys
import time
from pathlib import Path
from unittest.mock import Mock

import pytest
from huggingface_hub import ModelCard

from vectorark.model.ancestry import curated_rows, pin_text, pinned_parent
from vectorark.model.params import TrainParams
from vectorark.model.record import checkpoint_digest, read_record, read_trained
from vectorark.model.training import train_checkpoint
from vectorark.pipeline.takedowns import Takedown
from vectorark.tables.dataset import dataset_digest
from vectorark.tables.errors import BuildError

PROJECT = Path(__file__).parents[2]


def run_script(script, settings=""):
    Path("params.yaml").write_text("sources: {icons: {path: icons, licence: MIT}}\n" + settings)
    runpy.run_path(str(PROJECT / script), run_name="__main__")


def test_the_stage_writes_its_checkpoint_record_and_curve(write_dataset, table, capsys):
    dataset = write_dataset(train=table, test=table.slice(0, 1))
    run_script("training/train.py", "train: {steps: 3, batch_size: 1}\nrender: {stroke_width: 3}")
    curve = list(csv.DictReader(Path("reports/loss.csv").read_text().splitlines()))
    assert [row["step"] for row in curve] == ["1", "2", "3"]
    assert read_record(Path("models/vectorizer")) == {
        "format_version": 1,
        "data_digest": dataset_digest(dataset),
        "parent": None,
        "base": None,
        "params": TrainParams(steps=3, batch_size=1).model_dump(),
        "longest_target": 21,
        "view": {"input": "outline", "tracer": "vtracer", "stroke_width": 3, "min_resolution": 224},
        "rows": 4,
        "rows_seen": 3,
        "loss": float(curve[-1]["loss"]),
        "validation_loss": None,
        "validation_accuracy": None,
    }
    assert "read 3 of 4 rows" in capsys.readouterr().out
    assert read_trained(Path("models/vectorizer"))["id"].to_pylist() == ["train0", "train1", "train2", "train3"]


def test_a_child_starts_from_its_parents_weights_and_inherits_its_rows(write_dataset, table):
    dataset, parent, child = write_dataset(train=table), Path("parent"), Path("child")
    rows = curated_rows(Path("data/curated"), "train")
    train_checkpoint(TrainParams(steps=12, layers=1), dataset, rows.slice(0, 2), parent, Path("parent.csv"))
    train_checkpoint(TrainParams(steps=1, layers=1), dataset, rows.slice(1, 2), child, Path("child.csv"), parent)
    assert read_record(child)["loss"] <= read_record(parent)["loss"] + 0.01
    assert read_record(child)["parent"] == checkpoint_digest(parent)
    assert read_trained(child)["id"].to_pylist() == ["train0", "train1", "train2"]
    with pytest.raises(BuildError, match="layers is 2 and the parent's is 1"):
        train_checkpoint(TrainParams(steps=1), dataset, rows, child, Path("child.csv"), parent)

    pin = Path("training/parent.json")
    pin.write_text(pin_text(checkpoint_digest(parent)))
    assert pinned_parent(pin, parent) == parent
    with pytest.raises(BuildError, match="child is not the checkpoint that"):
        pinned_parent(pin, child)
    learnt, other = (Takedown.model_construct(sha256=rows["sha256"][index].as_py()) for index in (0, 3))
    assert pinned_parent(pin, parent, [other]) == parent
    with pytest.raises(BuildError, match="learnt from a drawing that was taken down"):
        pinned_parent(pin, parent, [other, learnt])


def test_weights_that_learnt_from_a_takedown_are_refused(write_dataset, table, monkeypatch):
    dataset, weights = write_dataset(train=table), Path(__file__).with_name("release-0.1")
    monkeypatch.setattr("vectorark.model.training.read_takedowns", lambda: [Takedown.model_construct(sha256="train2")])
    params = TrainParams(recipe="internvl-1b", weights=str(weights), steps=1, batch_size=1)
    with pytest.raises(BuildError, match="learnt from a drawing that was taken down"):
        train_checkpoint(params, dataset, curated_rows(Path("data/curated"), "train"), Path("out"), Path("loss.csv"))


def test_a_second_run_gives_the_same_bytes(write_dataset, table):
    dataset = write_dataset(train=table)
    for folder in Path("a"), Path("b"):
        train_checkpoint(
            TrainParams(steps=3), dataset, curated_rows(Path("data/curated"), "train"), folder, Path("loss.csv")
        )
    first, second = ({file.name: file.read_bytes() for file in Path(folder).iterdir()} for folder in "ab")
    assert "model.safetensors" in first
    assert first == second


def files_of(folder):
    return {file.name: file.read_bytes() for file in Path(folder).iterdir()}


def test_a_killed_stage_goes_on_to_the_same_bytes_and_no_other_run_uses_its_state(write_dataset, table, capsys):
    write_dataset(train=table, validation=table.slice(2))
    settings = "train: {steps: 60, batch_size: 3, layers: 1, save_every: 7, validate_every: 25}"
    run_script("training/train.py", settings)
    whole, curve = files_of("models/vectorizer"), Path("reports/loss.csv").read_text()
    assert not list(Path("models/runs").iterdir())

    with subprocess.Popen([sys.executable, PROJECT / "training/train.py"], stderr=subprocess.DEVNULL) as stage:
        while not list(Path("models/runs").glob("*/step-*")):
            assert stage.poll() is None
            time.sleep(0.002)
        stage.send_signal(signal.SIGKILL)
    capsys.readouterr()
    run_script("training/train.py", settings.replace("steps: 60", "steps: 2"))
    assert "going on" not in (said := capsys.readouterr().out)
    assert "an unfinished run with other data or parameters" in said

    run_script("training/train.py", settings)
    assert "going on from step" in capsys.readouterr().out
    assert files_of("models/vectorizer") == whole
    assert Path("reports/loss.csv").read_text() == curve
    logged = json.loads(Path("reports/train/metrics.json").read_text())
    assert logged["validation_loss"] == read_record(Path("models/vectorizer"))["validation_loss"]
    assert logged["tokens_per_second"] > 0 <= logged["data_wait"] <= 1
    plotted = Path("reports/train/plots/metrics/validation_loss.tsv").read_text().splitlines()
    assert [line.split()[0] for line in plotted] == ["step", "25", "50", "60"]


def test_ctrl_c_says_where_the_run_goes_on(write_dataset, table, monkeypatch):
    write_dataset(train=table)
    monkeypatch.setattr("vectorark.model.run.trainer.learning_rate", Mock(side_effect=[0.1] * 3 + [KeyboardInterrupt]))
    with pytest.raises(SystemExit, match=r"interrupted; .* from step 2$"):
        run_script("training/train.py", "train: {steps: 9, layers: 1, save_every: 2}")


def test_the_card_names_the_data_the_parameters_and_the_scores(write_dataset, table):
    dataset = write_dataset(train=table, validation=table)
    run_script("training/train.py", "train: {steps: 2, learning_rate: 0.0123}")
    card = ModelCard.load("models/vectorizer/README.md")
    assert card.data.library_name == "transformers"
    loss = read_record(Path("models/vectorizer"))["validation_loss"]
    assert all(fact in card.text for fact in (dataset_digest(dataset), '"learning_rate": 0.0123', str(loss)))


def test_a_child_starts_from_a_checkpoint_of_the_first_release(write_dataset, table):
    dataset, parent = write_dataset(train=table), Path(__file__).with_name("release-0.1")
    params = TrainParams(steps=1, hidden_size=32, layers=1)
    train_checkpoint(params, dataset, curated_rows(Path("data/curated"), "train"), Path("child"), Path("c.csv"), parent)
    assert read_record(Path("child"))["loss"] == pytest.approx(read_record(parent)["loss"], rel=1e-3)


@pytest.mark.parametrize("script", ["training/train.py", "eval/evaluate.py"])
def test_without_the_extra_the_stage_names_the_remedy(write_dataset, table, monkeypatch, script):
    write_dataset(train=table)
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(SystemExit, match=r"needs torch: .*vectorark\[train\]"):
        run_script(script)
