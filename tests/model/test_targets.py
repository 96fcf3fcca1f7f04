import json
import shutil
from pathlib import Path

import numpy as np
import pyarrow as pa
import pytest
import svgpathtools
from PIL import Image
from scipy.spatial import KDTree
from transformers import AutoTokenizer

from vectorark.inference.sampler import Sampler, load_sampler
from vectorark.inference.vectorize import vectorize_picture
from vectorark.model.ancestry import curated_rows
from vectorark.model.decode import decode
from vectorark.model.grammar import Grammar
from vectorark.model.params import DecodeParams, TrainParams
from vectorark.model.record import RECORD, read_record
from vectorark.model.targets import read_target
from vectorark.model.texts import text_of
from vectorark.model.tiny import build_tiny
from vectorark.model.tokenizer import build_tokenizer
from vectorark.model.training import train_checkpoint
from vectorark.model.vectorizer import Vectorizer
from vectorark.polygon.polygonise import polygonise
from vectorark.polygon.rounded import write_rounded
from vectorark.raster.params import ViewParams
from vectorark.raster.png import encode_png
from vectorark.raster.views import make_view
from vectorark.rejection import Rejected
from vectorark.svg.normalise import normalise
from vectorark.svg.reference import render_svg
from vectorark.svg.write import write_svg
from vectorark.tables.errors import BuildError

PAGE = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 128 128">{}</svg>'
SCENE = """<path d="M9 9h70v70H9zM30 30a9 14 0 1 0 20 0z" fill-rule="evenodd" fill="#d22" opacity=".5"/>
<path d="M20 100Q60 60 110 111" fill="none" stroke="#24c" stroke-width="3.3" stroke-linecap="round"/>"""
STEPS = np.linspace(0, 1, 40)
FLAG = PAGE.format('<path d="M4 34H124V94H4Z" fill="#d22"/>')


@pytest.fixture(scope="module")
def scene():
    return normalise(PAGE.format(SCENE).encode())


def points(data):
    return np.array([(z.real, z.imag) for part in svgpathtools.parse_path(data) for z in map(part.point, STEPS)])


def test_commands_are_each_paths_data_to_two_decimals(scene):
    cell = write_svg(scene)
    lines, paths = text_of(cell, "commands").split("\n"), svgpathtools.svgstr2paths(cell)[1]
    for line, path in zip(lines, paths, strict=True):
        assert 0 < np.abs(points(line) - points(path["d"])).max() < 0.0051
    assert text_of('<path d="M-0.004 127.996L1.5 0.126Z" fill="#123456"/>', "commands") == "M0 128L1.5 0.13Z"


@pytest.mark.parametrize("target", ["commands", "svg"])
def test_a_true_text_reads_back_as_its_drawing_with_the_hole(scene, target):
    polygons = read_target(text_of(write_svg(scene), target), target)
    ours, theirs = (render_svg(svg.encode(), 256) for svg in (write_rounded(polygons, scene.paints), write_svg(scene)))
    assert np.abs(ours.astype(int) - theirs).mean() < 0.3


@pytest.mark.parametrize(
    ("target", "text"),
    [
        ("commands", "M10 20L30 20L30 50Z"),
        ("commands", "M10 20 30 20 30 50Z"),
        ("commands", "M10 20C10 20 30 20 30 20 30 20 30 50 30 50Z"),
        ("svg", PAGE.format('<polygon points="10,20 30,20 30,50"/>')),
        ("svg", '<svg viewBox="100 0 64 64"><polygon points="105,10 115,10 115,25"/></svg>'),
    ],
)
def test_a_shape_stays_where_it_was_written(target, text):
    assert KDTree(read_target(text, target).vertices[:, :2]).query([(10, 20), (30, 20), (30, 50)])[0].max() < 0.3


@pytest.mark.parametrize(
    ("target", "text"),
    [
        *(
            ("commands", text)
            for text in (
                "",
                "M1 2",
                "M1 2L3",
                "M1 2C1 2 3 4 5 6 7 8",
                "L1 2",
                "M1 2L3 4\n\nM1 2L3 4",
                "M1 2L3 1e9",
                FLAG,
            )
        ),
        *(("svg", text) for text in ("", FLAG[:-9], "<html/>", PAGE.format(""), "M1 2L3 4")),
        ("svg", PAGE.format('<image href="picture.png" width="99" height="99"/>')),
        ("polygons", "M1 2L3 4"),
    ],
)
def test_anything_else_is_malformed(target, text, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.new("RGB", (4, 4)).save("picture.png")
    with pytest.raises(ValueError, match="not "):
        read_target(text, target)


def test_wild_commands_are_read_or_refused_but_never_crash():
    generator, read = np.random.default_rng(0), 0
    for _ in range(100):
        numbers = generator.choice([0, 0, 64, 64.01, -999, 999, *generator.integers(0, 128, 6)], 12).tolist()
        text = ("M{} {}L{} {}C{} {} {} {} {} {}L{} {}" + "Z" * generator.integers(2)).format(*numbers)
        try:
            read += np.isfinite(read_target(text, "commands").vertices).all()
        except ValueError:
            continue
    assert read > 80


@pytest.mark.parametrize("target", ["commands", "svg"])
def test_tokenizers_spell_the_text_with_tokens_that_decoding_allows(scene, target, small_smolvlm):
    text = text_of(write_svg(scene), target)
    for tokenizer in build_tokenizer(target), AutoTokenizer.from_pretrained(small_smolvlm):
        grammar = Grammar.free(tokenizer)
        columns = [grammar.tokens.tolist().index(token) for token in tokenizer.encode(text, add_special_tokens=False)]
        assert grammar.text(np.array(columns)) == text
        assert set(tokenizer.all_special_ids) & set(grammar.tokens.tolist()) == {tokenizer.eos_token_id}


def train_on_the_flag(write_dataset, params, view):
    drawing = normalise(FLAG.encode())
    made = make_view(drawing, polygonise(drawing), 0, False, view, 0.2, 999)
    row = {"image": {"bytes": made.image}, "polygons": made.polygons, "svg": write_svg(drawing)}
    dataset = write_dataset(train=pa.Table.from_pylist([row]))
    rows = curated_rows(Path("data/curated"), "train")
    train_checkpoint(params, dataset, rows, Path("model"), Path("loss.csv"), view=view)
    return row, dataset, rows


@pytest.mark.parametrize(("target", "sees"), [("commands", "colour"), ("svg", "outline")])
def test_a_tiny_model_learns_its_target_from_its_input_and_vectorize_follows(write_dataset, target, sees):
    params = TrainParams(target=target, steps=70, batch_size=1, layers=1, learning_rate=0.01)
    view = ViewParams(input=sees, tracer="canny", degradation="none")
    row, dataset, rows = train_on_the_flag(write_dataset, params, view)
    vectorizer, recorded, _ = load_sampler(Path("model"))
    assert (recorded.input, recorded.tracer) == (sees, "canny")
    [(text, finished)] = decode(vectorizer, [row["image"]["bytes"]], [0], DecodeParams(temperature=0))
    assert (text, finished) == (text_of(row["svg"], target), True)

    picture = render_svg(FLAG.encode(), 256)
    result = vectorize_picture(picture, Path("model"), model_only=True)
    assert np.abs(render_svg(result.svg.encode(), 256).astype(int) - picture).mean() < 1

    with pytest.raises(BuildError, match=f"train.target is polygons, and model was trained with {target}"):
        train_checkpoint(TrainParams(layers=1), dataset, rows, Path("child"), Path("loss.csv"), Path("model"))


def test_a_pretrained_model_takes_colour_and_writes_svg(write_dataset, small_smolvlm):
    params = TrainParams(recipe="smolvlm-256m", weights=str(small_smolvlm), target="svg", steps=1, batch_size=1)
    row, *_ = train_on_the_flag(write_dataset, params, ViewParams(input="colour"))
    vectorizer, png = Vectorizer.load(Path("model")), row["image"]["bytes"]
    assert read_record(Path("model"))["longest_target"] == len(vectorizer.tokenizer.encode(row["svg"])) + 1
    centre = vectorizer.pixels([png])[0, 0, :, 256, 256]
    assert centre.tolist() == pytest.approx(np.array([0xDD, 0x22, 0x22]) / 127.5 - 1, abs=0.01)
    [(text, finished)] = decode(vectorizer, [png], [0], DecodeParams(max_new_tokens=6))
    assert not finished
    assert any(map(str.isalpha, text))


def test_colour_pixels_are_the_image_processors():
    vectorizer, rgb = build_tiny(TrainParams(layers=1), True), np.random.default_rng(0).bytes(448 * 448 * 3)
    image = Image.frombytes("RGB", (448, 448), rgb)
    expected = vectorizer.image_processor(image, crop_to_patches=False, return_tensors="pt")["pixel_values"]
    assert (vectorizer.pixels([encode_png(np.asarray(image))]) - expected).abs().max() < 1e-5


def test_malformed_samples_are_passed_over_and_named_if_none_is_left(tmp_path, monkeypatch):
    build_tiny(TrainParams(layers=1, target="commands")).save(tmp_path, {"params": {"target": "commands"}})
    picture, texts = render_svg(FLAG.encode(), 64), ["M4 4L", "M4 34L124 34L124 94L4 94Z"]
    monkeypatch.setattr(Sampler, "sample", lambda _, outline, count, seed: texts[:count])
    assert vectorize_picture(picture, tmp_path, 2, model_only=True).winner == "model sample 2 of 2"
    assert vectorize_picture(picture, tmp_path, 1).winner == "model-free"
    with pytest.raises(Rejected, match="malformed"):
        vectorize_picture(picture, tmp_path, 1, model_only=True)


def test_an_old_checkpoint_keeps_vtracer_and_an_unknown_target_is_named(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("release-0.1"), tmp_path / "model")
    vectorizer, view, _ = load_sampler(folder)
    assert (vectorizer.writes, view.input, view.tracer) == ("polygons", "outline", "vtracer")
    (folder / RECORD).write_text(json.dumps({"format_version": 1, "params": {"target": "pdf"}}))
    with pytest.raises(BuildError, match="upgrade"):
        Vectorizer.load(folder)
