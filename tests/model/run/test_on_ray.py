"""Real Ray Train: embedded, and on two nodes."""

import os
import sys
import time
from pathlib import Path

import psutil
import pytest
import torch
from nodes import two_nodes
from safetensors.torch import load_file

from vectorark.model.ancestry import curated_rows
from vectorark.model.params import TrainParams
from vectorark.model.record import read_record
from vectorark.model.tiny import build_tiny
from vectorark.model.training import train_checkpoint

ROOT = Path(__file__).parents[3]
# Three rows in packs of one give the two workers unequal turns.
SETTINGS = {"steps": 24, "batch_size": 3, "layers": 1, "micro_batch_tokens": 1, "save_every": 4, "validation_rows": 1}


def stage(environment, **layout):
    settings = str(SETTINGS | layout)
    Path("params.yaml").write_text(f"sources: {{icons: {{path: icons, licence: MIT}}}}\ntrain: {settings}")
    return psutil.Popen([sys.executable, ROOT / "training/train.py"], env=os.environ | environment)


def weights_of(folder):
    return torch.cat([tensor.ravel() for _, tensor in sorted(load_file(f"{folder}/model.safetensors").items())])


@pytest.fixture
def matches_one_worker(write_dataset, table):
    dataset, params = write_dataset(train=table, validation=table), TrainParams(**SETTINGS)
    train_checkpoint(params, dataset, curated_rows(Path("data/curated"), "train"), Path("alone"), Path("alone.csv"))
    build_tiny(params).save(Path("first"), {})

    def check():
        first, alone, together = map(weights_of, ("first", "alone", "models/vectorizer"))
        assert (together - alone).norm() < 1e-3 * (alone - first).norm()
        for name in "loss", "validation_loss":
            assert read_record(Path("models/vectorizer"))[name] == pytest.approx(read_record(Path("alone"))[name], 1e-4)

    return check


def test_two_ddp_workers_match_one_and_contact_nothing(matches_one_worker, tmp_path):
    (tmp_path / "driver").mkdir()
    path = os.pathsep.join(filter(None, [str(ROOT / "tests/support/watched"), os.getenv("PYTHONPATH")]))
    assert stage({"PYTHONPATH": path, "WATCHED": str(tmp_path / "driver")}, workers=2).wait() == 0
    assert not (tmp_path / "contacts").exists()
    matches_one_worker()


def test_fsdp_on_two_nodes_matches_one_worker_after_a_worker_is_killed(matches_one_worker, tmp_path):
    with two_nodes(tmp_path / "nodes") as nodes, stage(nodes.environment, workers=2, strategy="fsdp", gpu=False) as run:
        while not list(Path("models/runs").glob("*/step-*")):
            assert run.poll() is None
            time.sleep(0.005)
        [worker] = [
            each for each in nodes.raylets[1].children(recursive=True) if "RayTrainWorker" in str(each.cmdline())
        ]
        worker.kill()
        assert run.wait() == 0
    matches_one_worker()
