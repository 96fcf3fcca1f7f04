import io
import json
from pathlib import Path

import pytest
import torch
from PIL import Image
from transformers import AutoModelForImageTextToText

from vectorark.model.decode import decode
from vectorark.model.params import DecodeParams
from vectorark.model.record import RECORD, read_record
from vectorark.model.vectorizer import Vectorizer
from vectorark.tables.errors import BuildError


def test_the_checkpoint_loads_with_transformers_alone(trained, tmp_path):
    trained.save(tmp_path, {"data_digest": "abc"})
    model = AutoModelForImageTextToText.from_pretrained(tmp_path)
    assert type(model).__name__ == "InternVLForConditionalGeneration"
    torch.testing.assert_close(model.state_dict(), trained.model.state_dict(), atol=0, rtol=0)
    assert read_record(tmp_path) == {"format_version": 1, "data_digest": "abc", "view": {"tracer": "vtracer"}}


def test_a_loaded_checkpoint_prepares_the_same_inputs(trained, outlines, tmp_path):
    trained.save(tmp_path, {})
    loaded, text = Vectorizer.load(tmp_path), "~1.5,-2,-1 130,4.25,3;7,8,-1\n9,9,-1"
    assert (loaded.prompt(), loaded.target(text)) == (trained.prompt(), trained.target(text))
    assert torch.equal(loaded.pixels(outlines), trained.pixels(outlines))


@pytest.mark.parametrize("size", [448, 300])
def test_pixels_are_the_image_processors(trained, outlines, size):
    image, png = Image.open(io.BytesIO(outlines[0])).resize((size, size)), io.BytesIO()
    image.save(png, "png")
    expected = trained.image_processor(image, return_tensors="pt")["pixel_values"]
    torch.testing.assert_close(trained.pixels([png.getvalue()]), expected)


def test_a_missing_or_newer_checkpoint_is_named(tmp_path):
    with pytest.raises(BuildError, match="dvc repro train"):
        Vectorizer.load(tmp_path)
    (tmp_path / RECORD).write_text(json.dumps({"format_version": 2}))
    with pytest.raises(BuildError, match="upgrade vectorark"):
        Vectorizer.load(tmp_path)


def test_a_checkpoint_of_the_first_release_still_writes_what_it_learnt(table, outlines):
    vectorizer = Vectorizer.load(Path(__file__).with_name("release-0.1"))
    decoded = decode(vectorizer, outlines, [0] * 4, DecodeParams(temperature=0))
    assert [text for text, _ in decoded] == table["polygons"].to_pylist()
