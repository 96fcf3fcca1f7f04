import json
import re

import numpy as np
import pytest
import torch

from vectorark.metrics.fidelity import l1, siou
from vectorark.model.readable.checkpoint import RECORD, WEIGHTS, load
from vectorark.model.readable.generate import generate, ink_iou, propose
from vectorark.model.readable.page import picture_of
from vectorark.model.readable.params import Recipe
from vectorark.model.readable.pictures import Pictures, write_pictures
from vectorark.model.readable.scenes import scene
from vectorark.model.readable.training import train
from vectorark.tables.errors import BuildError

UNSEEN = [scene(0, "test", index) for index in range(8)]
PICTURES = [picture_of(svg) for svg in UNSEEN]


def recipe(**fit):
    return Recipe(
        model={"levels": 3, "width": 48, "slots": 1}, fit={"batch_size": 8, "sizes": [32], "gpu": False} | fit
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("readable")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("VECTORARK_STORE", str(folder / "store"))
        scenes = (picture_of(scene(0, "train", index)) for index in range(100))
        write_pictures(folder / "shards", {"train": scenes, "test": PICTURES})
    train(recipe(steps=350, learning_rate=0.004, explore=0.8), folder / "shards", folder / "model")
    return folder


def test_it_learns_which_kind_to_use_and_what_to_leave_out(folder):
    svgs = generate(load(folder / "model"), PICTURES, candidates=1)
    pictures, drawn = np.vstack(PICTURES), np.vstack([picture_of(svg) for svg in svgs])
    assert l1(pictures, drawn) < l1(pictures, np.full_like(pictures, 255)) / 3
    for tag in ("/>", "<polygon"):  # a run this short may not yet tell circles from squares
        assert "".join(svgs).count(tag) == pytest.approx("".join(UNSEEN).count(tag), rel=0.25)


def test_the_best_of_ten_different_candidates_is_kept_whatever_else_is_in_the_batch(folder):
    model, picture = load(folder / "model"), PICTURES[1]
    overlaps = {svg: ink_iou(picture, picture_of(svg)) for svg in propose(model, picture, 10, seed=0)}
    assert len(overlaps) == 10
    assert overlaps[generate(model, PICTURES[:2])[1]] == max(overlaps.values())
    assert propose(model, picture, 10, seed=1)[1:] != list(overlaps)[1:]


def test_ink_iou_is_siou_on_black_and_white_but_sees_green():
    a, b = (np.where(picture.min(2, keepdims=True) < 128, 0, 255).repeat(3, 2).astype("u1") for picture in PICTURES[:2])
    assert ink_iou(a, b) == pytest.approx(siou(a, b))
    green, white = np.maximum(a, np.uint8([0, 255, 0])), np.full_like(a, 255)
    assert (ink_iou(green, white), siou(green, white), ink_iou(white, white)) == (0, 1, 1)


def test_a_seed_fixes_the_weights(folder):
    first, again, other = (train(recipe(steps=2, seed=seed), folder / "shards").head.weight for seed in (0, 0, 1))
    assert torch.equal(first, again)
    assert not torch.equal(first, other)


def test_shards_give_back_their_pictures(folder):
    pictures = Pictures(folder / "shards", "test")
    np.testing.assert_array_equal([pictures[row] for row in range(len(pictures))], PICTURES)
    assert not set(UNSEEN) & {scene(0, "train", index) for index in range(100)}


def test_bad_input_is_refused_by_name(folder, tmp_path):
    with pytest.raises(ValueError, match=re.escape("not (64, 128, 3) uint8")):
        generate(load(folder / "model"), [PICTURES[0][:64]])
    with pytest.raises(BuildError, match=r"the validation split of .* has no pictures"):
        train(Recipe(fit={"steps": 1}, score={"split": "validation"}), folder / "shards")
    with pytest.raises(BuildError, match="holds no shards of pictures"):
        train(recipe(), tmp_path)
    with pytest.raises(BuildError, match="not finite at step 1"):
        train(Recipe(**recipe().model_dump() | {"loss": {"l2": 1e300}}), folder / "shards")
    with pytest.raises(BuildError, match="holds no readable-SVG generator"):
        load(tmp_path)
    record = json.loads((folder / "model" / RECORD).read_text())
    (tmp_path / WEIGHTS).write_bytes((folder / "model" / WEIGHTS).read_bytes()[:-9])
    for version, message in ((1, "is damaged"), (2, "upgrade vectorark")):
        (tmp_path / RECORD).write_text(json.dumps(record | {"format_version": version}))
        with pytest.raises(BuildError, match=message):
            load(tmp_path)
