import json
import shutil
import subprocess
import sys

import cv2
import numpy as np
import pyarrow as pa
import pytest

from vectorark import normalise, to_polygons
from vectorark.inference import placing, sampler
from vectorark.inference.vectorize import vectorize_picture
from vectorark.metrics.fidelity import mse
from vectorark.model.params import TrainParams
from vectorark.model.record import RECORD
from vectorark.model.run.loop import train
from vectorark.model.tiny import build_tiny
from vectorark.polygon.text import parse_polygons
from vectorark.raster.framing import frame_image
from vectorark.raster.outline import draw_outline
from vectorark.raster.params import ViewParams
from vectorark.raster.png import encode_png
from vectorark.raster.trace import TraceError
from vectorark.recover.picture import examine
from vectorark.rejection import Rejected
from vectorark.svg.frame import framed
from vectorark.svg.reference import render_svg
from vectorark.tables.errors import BuildError

ART = '<path d="M70 20H130V60H70Z" fill="#d22"/><circle cx="120" cy="60" r="20" fill="#24c"/>'
PAGE = '<rect width="160" height="100" fill="#fec"/>'


def svg(body):
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 160 100">{body}</svg>'


def picture(text, width=160):
    """The page of 160 × 100, without the letterbox."""
    return render_svg(text.encode(), width)[width * 3 // 16 : width * 13 // 16].copy()


@pytest.fixture(scope="module")
def untrained(tmp_path_factory):
    folder = tmp_path_factory.mktemp("untrained")
    build_tiny(TrainParams(layers=1)).save(folder, {"longest_target": 60})
    return folder


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A checkpoint as release 0.1 wrote them, that knows the art by heart."""
    outline = encode_png(draw_outline(framed(normalise(svg(ART))), ViewParams(tracer="vtracer")))
    table = pa.Table.from_pylist([{"image": {"bytes": outline}, "polygons": to_polygons(svg(ART))}])
    params, folder = TrainParams(steps=90, batch_size=1, layers=1, learning_rate=0.01), tmp_path_factory.mktemp("model")
    vectorizer = build_tiny(params)
    list(train(vectorizer, table, params))
    vectorizer.save(folder, {})
    return folder


@pytest.mark.parametrize(
    ("body", "width"), [(ART, 160), (PAGE + ART, 160), (PAGE + ART, 1280)], ids=["clear", "opaque", "reduced"]
)
def test_a_models_drawing_is_painted_and_overlays_its_input(trained, body, width):
    result = vectorize_picture(picture(svg(body), width), trained, samples=3, model_only=True)
    assert result.winner == "model sample 1 of 3"
    assert result.winner in result.svg
    assert mse(picture(result.svg), picture(svg(body))) < 1e-4  # alpha too
    assert normalise(result.svg).geometry.shapes == body.count("<")


def test_shapes_that_get_no_paint_are_left_out():
    seen = examine(picture(svg(ART)))
    view, stray = frame_image(seen.pixels, ViewParams()), "5,100,-1 30,100,-1 30,120,-1"
    for text, shapes in (f"{stray}\n{to_polygons(svg(ART))}", 2), (stray, 0):
        candidate = placing.place(parse_polygons(text), view, seen)
        assert len(candidate.paints) == candidate.drawing().geometry.shapes == shapes


def test_the_model_free_candidate_beats_a_model_that_knows_nothing(untrained):
    assert vectorize_picture(picture(svg(ART)), untrained, samples=2) == vectorize_picture(picture(svg(ART)))


def test_the_seed_alone_decides_the_bytes(untrained):
    page = picture(svg(PAGE + '<circle cx="80" cy="50" r="45"/>'))
    first, again, other = (vectorize_picture(page, untrained, 4, True, seed) for seed in (5, 5, 6))
    assert first == again != other
    assert picture(first.svg)[..., 3].min() == 255


def test_ink_from_edge_to_edge_stays_opaque(trained):
    stripes = "".join(f'<rect x="{40 * i}" width="40" height="100" fill="#{i * 3}8{9 - i * 3}"/>' for i in range(4))
    assert picture(vectorize_picture(picture(svg(stripes)), trained, 1, True).svg)[..., 3].min() == 255


@pytest.mark.parametrize("colour", [(0, 0, 0, 0), (255, 255, 255, 255), (10, 90, 200, 255), (0, 0, 128, 128)])
@pytest.mark.parametrize(("model_only", "winner"), [(False, "model-free"), (True, "blank page")])
def test_a_blank_page_stays_blank(untrained, colour, model_only, winner):
    blank = np.full((100, 160, 4), colour, np.uint8)
    result = vectorize_picture(blank, untrained, model_only=model_only)
    assert result.winner == winner
    assert cv2.absdiff(picture(result.svg), blank).max() <= 1


def give_up(*_):
    raise TraceError("it gave up")


@pytest.mark.parametrize(
    ("outline_of", "cause"), [(give_up, "crashed"), (lambda *_: np.full((448, 448), 255, np.uint8), "outline-mismatch")]
)
def test_without_an_outline_only_the_model_free_candidate_is_left(untrained, monkeypatch, outline_of, cause):
    monkeypatch.setattr(placing, "outline_of", outline_of)
    assert vectorize_picture(picture(svg(ART)), untrained).winner == "model-free"
    with pytest.raises(Rejected, match=cause):
        vectorize_picture(picture(svg(ART)), untrained, model_only=True)


def test_the_model_is_shown_the_outline_that_its_training_would_draw(untrained, tmp_path, monkeypatch):
    folder, shown = shutil.copytree(untrained, tmp_path / "model"), []
    monkeypatch.setattr(sampler.Sampler, "sample", lambda _, outline, *__: shown.append(outline) or ["~9,9,-1"])
    for width in 2, 5:  # the second is written over a checkpoint that is loaded
        (folder / RECORD).write_text(json.dumps({"format_version": 1, "view": {"stroke_width": width}}))
        vectorize_picture(picture(svg(PAGE + ART), 640), folder, model_only=True)
        expected = draw_outline(framed(normalise(svg(ART))), ViewParams(stroke_width=width))
        assert (255 - shown[-1]).mean() == pytest.approx((255 - expected).mean(), rel=0.03)
        assert cv2.distanceTransform(np.uint8(expected > 127), cv2.DIST_L2, 3)[shown[-1] < 128].max() < 1.5


def test_a_checkpoint_is_loaded_once(untrained):
    assert sampler.load_sampler(untrained) is sampler.load_sampler(untrained / ".." / untrained.name)
    assert sampler.load_sampler(untrained).max_tokens == 90


@pytest.mark.parametrize("file", ["model.safetensors", "config.json", "tokenizer.json", RECORD])
def test_a_damaged_checkpoint_is_named(untrained, tmp_path, file):
    folder = shutil.copytree(untrained, tmp_path / "model")
    (folder / file).write_bytes((folder / file).read_bytes()[:20])
    with pytest.raises(BuildError, match=f"the checkpoint {folder} is damaged"):
        vectorize_picture(picture(svg(ART)), folder)


def test_a_missing_checkpoint_or_extra_is_named(tmp_path, monkeypatch):
    with pytest.raises(BuildError, match="holds no finished checkpoint"):
        vectorize_picture(picture(svg(ART)), tmp_path)
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(BuildError, match=r"a model needs torch: .*vectorark\[train\]"):
        vectorize_picture(picture(svg(ART)), tmp_path)


@pytest.mark.parametrize(
    "options", [{"samples": 0}, {"samples": 257}, {"seed": -1}, {"choose": "x"}, {"model_only": 1}]
)
def test_a_bad_option_is_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        vectorize_picture(picture(svg(ART)), **options)


def test_without_a_model_nothing_heavy_is_imported():
    code = (
        "import sys, numpy; from vectorark.inference.vectorize import vectorize_picture;"
        "vectorize_picture(numpy.full((16, 16, 4), 255, 'uint8'));"
        "print(*{'torch', 'transformers', 'ray', 'pyarrow', 'datasets'} & set(sys.modules), end='')"
    )
    assert subprocess.check_output([sys.executable, "-c", code]) == b""
