import io
from pathlib import Path

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import load_file, save_file
from transformers import AutoConfig, AutoModelForImageTextToText, AutoProcessor

import vectorark
from vectorark.model.ancestry import curated_rows
from vectorark.model.params import TrainParams
from vectorark.model.recipes import build, pin_weights
from vectorark.model.record import read_record, read_trained
from vectorark.model.tiny import build_tiny
from vectorark.model.training import train_checkpoint
from vectorark.model.vectorizer import Vectorizer
from vectorark.tables.errors import BuildError


def fine_tune(dataset, weights, **options):
    params = TrainParams(recipe="smolvlm-256m", weights=str(weights), steps=2, batch_size=1, weight_decay=0, **options)
    train_checkpoint(params, dataset, curated_rows(Path("data/curated"), "train"), Path("tuned"), Path("loss.csv"))
    before, after = (AutoModelForImageTextToText.from_pretrained(f, dtype="float32") for f in (weights, "tuned"))
    assert before.state_dict().keys() == after.state_dict().keys()
    return {name: not torch.equal(old, after.get_parameter(name)) for name, old in before.named_parameters()}


def test_a_pretrained_recipe_updates_every_weight_and_its_checkpoint_is_ordinary(write_dataset, table, small_smolvlm):
    assert all(fine_tune(write_dataset(train=table), small_smolvlm).values())
    assert read_record(Path("tuned"))["base"] == {"name": None, "version": pin_weights(str(small_smolvlm)).version}

    ours, processor, png = Vectorizer.load(Path("tuned")), AutoProcessor.from_pretrained("tuned"), table["image"][0]
    image, turn = Image.open(io.BytesIO(png["bytes"].as_py())), {"role": "user", "content": [{"type": "image"}]}
    text = processor.apply_chat_template([turn], add_generation_prompt=True)
    inputs = processor(text=text, images=[image], return_tensors="pt")
    assert inputs["input_ids"][0].tolist() == ours.prompt()
    difference = (inputs["pixel_values"] - ours.pixels([png["bytes"].as_py()])).abs()
    assert difference.mean() < 1e-4
    assert "model sample" in vectorark.vectorize(image, model="tuned", samples=1, model_only=True)


def test_lora_with_a_frozen_encoder_changes_only_the_other_matrices(write_dataset, table, small_smolvlm):
    changed = fine_tune(write_dataset(train=table), small_smolvlm, lora_rank=2, freeze_encoder=True)
    assert changed == {name: name.endswith("proj.weight") and "vision_model" not in name for name in changed}


def test_a_head_of_its_own_stays_so_when_the_config_calls_it_tied(write_dataset, table):
    """InternVL's config ties the head by default, and a checkpoint may hold one all the same."""
    vectorizer = build_tiny(TrainParams(layers=1))
    head = vectorizer.model.lm_head.weight = torch.nn.Parameter(torch.randn_like(vectorizer.model.lm_head.weight))
    for part in vectorizer.model, vectorizer.tokenizer, vectorizer.image_processor:
        part.save_pretrained("base")
    assert AutoConfig.from_pretrained("base").tie_word_embeddings
    fine_tune(write_dataset(train=table), "base", lora_rank=2)
    assert not AutoConfig.from_pretrained("tuned").tie_word_embeddings
    assert torch.equal(Vectorizer.load(Path("tuned")).model.lm_head.weight, head)


def test_weights_that_vectorark_trained_pass_on_their_rows(write_dataset, table):
    dataset, rows = write_dataset(train=table), curated_rows(Path("data/curated"), "train")
    train_checkpoint(TrainParams(steps=1, layers=1), dataset, rows.slice(0, 1), Path("base"), Path("loss.csv"))
    params = TrainParams(recipe="internvl-1b", weights="base", steps=1, batch_size=1, precision="fp32")
    train_checkpoint(params, dataset, rows.slice(3), Path("tuned"), Path("loss.csv"))
    assert read_trained(Path("tuned"))["id"].to_pylist() == ["train0", "train3"]


@pytest.mark.parametrize("family", ["tiny", "smolvlm"])
def test_targets_are_the_tokenizers_own(small_smolvlm, family):
    vectorizer = build_tiny(TrainParams()) if family == "tiny" else Vectorizer.from_pretrained(str(small_smolvlm))
    rng = np.random.default_rng(0)
    for _ in range(30):
        numbers = [[f"{round(n, rng.integers(3)):g}" for n in row] for row in rng.uniform(-9, 140, (20, 3))]
        ends = rng.choice([" ", " ", ";", "\n", ";~", "\n~"], 20)
        text = "".join(f"{x},{y},{rng.choice(['-1', d])}{end}" for (x, y, d), end in zip(numbers, ends, strict=True))
        text = text.rstrip(" ;\n~")
        assert vectorizer.target(text)[:-1] == vectorizer.tokenizer.encode(text, add_special_tokens=False)


def test_missing_weights_are_an_error_not_random(tmp_path):
    build_tiny(TrainParams()).save(tmp_path, {})
    tensors = load_file(tmp_path / "model.safetensors")
    save_file(
        {name: value for name, value in tensors.items() if "projector" not in name}, tmp_path / "model.safetensors"
    )
    with pytest.raises(BuildError, match="lacks 6 of its model's weights"):
        build(TrainParams(recipe="internvl-1b"), pin_weights(str(tmp_path)))


def test_weights_that_cannot_be_had_are_named():
    with pytest.raises(BuildError, match=r"cannot get \./no/such/folder.*train\.weights"):
        pin_weights("./no/such/folder")
