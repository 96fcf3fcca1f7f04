import io
import math
import subprocess
import sys
from itertools import islice
from unittest.mock import Mock

import numpy as np
import pyarrow as pa
import pytest
import torch
import torch.distributed.checkpoint as dcp
from PIL import Image, ImageDraw

from vectorark.model.decode import decode
from vectorark.model.params import DecodeParams, TrainParams
from vectorark.model.recipes import build
from vectorark.model.run.job import Job, run_folder
from vectorark.model.run.journal import read_steps
from vectorark.model.run.loop import train
from vectorark.model.run.states import latest_step
from vectorark.model.tiny import build_tiny
from vectorark.tables.errors import BuildError


def weights_after(table, folder=None, stop=None, **settings):
    params = TrainParams(**{"steps": 3, "batch_size": 3, "layers": 1} | settings)
    vectorizer, _ = build(params, None)
    list(islice(train(vectorizer, table, params, folder=folder), stop))
    return torch.nn.utils.parameters_to_vector(vectorizer.model.parameters())


def test_the_seed_fixes_every_weight(table):
    in_shards = pa.concat_tables([table.slice(0, 1), table.slice(1)])
    assert torch.equal(weights_after(table), weights_after(in_shards))
    assert not torch.equal(weights_after(table), weights_after(table, seed=1))


def test_accumulating_and_checkpointing_change_only_the_rounding(table):
    whole = weights_after(table)
    parts = weights_after(table, micro_batch_tokens=1, activation_checkpointing=True)
    assert (whole - parts).norm() < 1e-3 * (whole - weights_after(table, stop=0)).norm()


@pytest.mark.parametrize("options", [{}, {"lora_rank": 2, "precision": "bf16"}, {"freeze_encoder": True}])
def test_a_resumed_run_equals_an_uninterrupted_one(table, tmp_path, options):
    settings = {"steps": 9, "save_every": 2, "warmup": 0.4, **options}
    (tmp_path / "whole").mkdir()
    whole = weights_after(table, tmp_path / "whole", **settings)
    weights_after(table, tmp_path, stop=3, **settings)
    weights_after(table, tmp_path, stop=2, **settings)
    assert latest_step(tmp_path) == 4
    assert torch.equal(weights_after(table, tmp_path, **settings), whole)
    assert [step[:4] for step in read_steps(tmp_path)] == [step[:4] for step in read_steps(tmp_path / "whole")]


@pytest.mark.parametrize(
    ("pattern", "damage"),
    [
        ("*.distcp", lambda data: data[: len(data) // 2]),
        ("*.distcp", lambda data: data.replace(np.float32(1).tobytes(), np.float32(2).tobytes())),
        (".metadata", lambda data: b""),
    ],
)
def test_a_damaged_state_is_named_and_never_half_loaded(table, tmp_path, pattern, damage):
    weights_after(table, tmp_path, stop=1, save_every=1)
    [file] = (tmp_path / "step-1").glob(pattern)
    file.write_bytes(damage(file.read_bytes()))
    with pytest.raises(BuildError, match="step-1 is damaged"):
        weights_after(table, tmp_path, save_every=1)


@pytest.mark.parametrize("accident", [KeyboardInterrupt, MemoryError])
def test_an_accident_while_loading_does_not_condemn_the_state(table, tmp_path, monkeypatch, accident):
    weights_after(table, tmp_path, stop=1, save_every=1)
    monkeypatch.setattr(dcp.FileSystemReader, "read_data", Mock(side_effect=accident))
    with pytest.raises(accident):
        weights_after(table, tmp_path, save_every=1)


def test_a_full_gpu_names_the_parameter_to_lower(write_dataset, table, tmp_path, monkeypatch):
    dataset, params = write_dataset(train=table), TrainParams(layers=1)
    monkeypatch.setattr(torch.Tensor, "backward", Mock(side_effect=torch.OutOfMemoryError))
    with run_folder(tmp_path, params, None, "data") as folder, pytest.raises(BuildError, match="micro_batch_tokens"):
        Job(params, None, dataset, folder).work()


def test_the_backward_pass_stops_at_a_frozen_encoder(table):
    params = TrainParams(steps=1, layers=1, freeze_encoder=True, activation_checkpointing=True)
    (vectorizer, _), tracked = build(params, None), []
    encoder = vectorizer.model.get_encoder("image")
    encoder.register_forward_hook(lambda _, __, output: tracked.append(output.last_hidden_state.requires_grad))
    list(train(vectorizer, table, params))
    assert set(tracked) == {False}


def test_only_the_layout_may_change_within_a_run(tmp_path):
    def folder(digest="data", **settings):
        with run_folder(tmp_path, TrainParams(**settings), None, digest) as found:
            return found

    assert folder() == folder(workers=2, strategy="fsdp", micro_batch_tokens=9, save_every=3)
    assert len({folder(), folder("other"), folder(seed=1), folder(steps=9), folder(learning_rate=0.1)}) == 5
    with run_folder(tmp_path, TrainParams(), None, "data"), pytest.raises(BuildError, match="another process"):
        folder()


def test_the_learning_rate_warms_up_then_decays(table):
    params = TrainParams(steps=6, batch_size=1, warmup=0.34, learning_rate=0.03)
    rates = [step.learning_rate for step in train(build_tiny(params), table, params)]
    assert rates == pytest.approx([0.01, 0.02, *(0.015 * (1 + math.cos(math.pi * k / 4)) for k in range(4))])


def test_a_non_finite_loss_stops_the_run_and_keeps_the_last_good_state(table, tmp_path):
    params = TrainParams(steps=5, batch_size=3, layers=1, save_every=2)
    vectorizer = build_tiny(params)
    steps = train(vectorizer, table, params, folder=tmp_path)
    list(islice(steps, 3))
    vectorizer.model.model.multi_modal_projector.linear_2.bias.data[0] = math.inf
    with pytest.raises(BuildError, match=r"diverged at step 4 .* lower train\.learning_rate"):
        next(steps)
    assert latest_step(tmp_path) == 2
    assert torch.equal(weights_after(table, tmp_path, steps=5), weights_after(table, steps=5))


def test_bad_starting_weights_are_not_blamed_on_the_learning_rate(table):
    vectorizer = build_tiny(params := TrainParams(layers=1))
    vectorizer.model.model.multi_modal_projector.linear_2.bias.data[0] = math.inf
    with pytest.raises(BuildError, match=r"diverged at step 1 .* the weights that it starts from"):
        next(train(vectorizer, table, params))


def test_an_update_that_ruins_the_weights_is_not_saved(table, tmp_path):
    params = TrainParams.model_construct(steps=4, save_every=1, learning_rate=1e30)
    with pytest.raises(BuildError, match=r"diverged at step 1 \(its update"):
        list(train(build_tiny(params), table, params, folder=tmp_path))
    assert latest_step(tmp_path) == 0


def test_an_empty_split_is_named(table):
    with pytest.raises(BuildError, match="train split is empty"):
        next(train(build_tiny(TrainParams()), table.slice(0, 0), TrainParams()))


def test_the_tiny_model_memorises_16_drawings_and_tells_them_apart_by_image():
    rows = []
    for corners in np.random.default_rng(0).integers(4, 125, (16, 4, 2)):
        outline, png = Image.new("L", (448, 448), 255), io.BytesIO()
        ImageDraw.Draw(outline).polygon((3.5 * corners).ravel().tolist(), outline=0, width=2)
        outline.save(png, "png")
        rows.append({"image": {"bytes": png.getvalue()}, "polygons": " ".join(f"{x},{y},-1" for x, y in corners)})
    params = TrainParams(steps=120, batch_size=8, layers=1, learning_rate=0.005)
    vectorizer = build_tiny(params)
    list(train(vectorizer, pa.Table.from_pylist(rows), params))
    rows.reverse()
    decoded = decode(vectorizer, [row["image"]["bytes"] for row in rows], [0] * 16, DecodeParams(temperature=0))
    assert [text for text, _ in decoded] == [row["polygons"] for row in rows]


def test_a_run_needs_neither_the_data_stack_nor_ray(write_dataset, table):
    dataset = write_dataset(train=table)
    absent = [
        "numba",
        "cv2",
        "ray",
        "dvc",
        "dvclive",
        "peft",
        "accelerate",
        "datasets",
        "lxml",
        "vtracer",
        "resvg_py",
        "botocore",
        "psutil",
    ]
    code = f"import sys, runpy; sys.modules.update(dict.fromkeys({absent}))\n"
    code += "runpy.run_module('vectorark.model.run', run_name='__main__')"
    command = [sys.executable, "-c", code, dataset, "runs", "steps=2", "layers=1"]
    assert "step 2" in subprocess.run(command, capture_output=True, text=True, check=True).stdout
