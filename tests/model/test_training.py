import csv
import runpy
import sys
from pathlib import Path

import pytest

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
        "params": TrainParams(steps=3, batch_size=1).model_dump(),
        "longest_target": 21,
        "view": {"stroke_width": 3, "min_resolution": 224},
        "rows": 4,
        "rows_seen": 3,
        "loss": float(curve[-1]["loss"]),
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


def test_a_second_run_gives_the_same_bytes(write_dataset, table):
    dataset = write_dataset(train=table)
    for folder in Path("a"), Path("b"):
        train_checkpoint(
            TrainParams(steps=3), dataset, curated_rows(Path("data/curated"), "train"), folder, folder / "loss.csv"
        )
    first, second = ({file.name: file.read_bytes() for file in Path(folder).iterdir()} for folder in "ab")
    assert "model.safetensors" in first
    assert first == second


@pytest.mark.parametrize("script", ["training/train.py", "eval/evaluate.py"])
def test_without_the_extra_the_stage_names_the_remedy(write_dataset, table, monkeypatch, script):
    write_dataset(train=table)
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(SystemExit, match=r"needs torch: .*vectorark\[train\]"):
        run_script(script)
