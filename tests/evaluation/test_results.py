import hashlib
import shutil
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import pyarrow as pa
import pytest

from vectorark import normalise, to_polygons
from vectorark.evaluation import steps
from vectorark.evaluation.benchmarks import Item
from vectorark.evaluation.params import EvalParams
from vectorark.evaluation.results import score_items
from vectorark.evaluation.systems import Given
from vectorark.metrics.dino import dino_features, dino_similarity
from vectorark.metrics.lpips import lpips
from vectorark.metrics.protocols import PROTOCOLS
from vectorark.metrics.rasters import drawn
from vectorark.metrics.scores import picture_of
from vectorark.model import record
from vectorark.model.params import TrainParams
from vectorark.model.run.loop import train
from vectorark.model.tiny import build_tiny
from vectorark.pipeline.stage import Stage
from vectorark.polygon.text import count_tokens
from vectorark.raster.outline import draw_outline
from vectorark.raster.params import ViewParams
from vectorark.raster.png import encode_png
from vectorark.retraining.comparison import score_tiers
from vectorark.settings import Settings
from vectorark.svg.frame import framed
from vectorark.tables import shards, task
from vectorark.tables.errors import BuildError
from vectorark.tables.purge import purge, stored_tables
from vectorark.tables.store import Store


def svg(body):
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 128 128">{body}</svg>'


KNOWN = svg('<path d="M16 32H112V64H16Z" fill="#00f"/>')
OTHER = svg('<circle cx="64" cy="64" r="40" fill="#d22"/>')
SHADED = svg(
    '<linearGradient id="g"><stop/><stop offset="1" stop-color="red"/></linearGradient>'
    '<rect width="99" height="99" fill="url(#g)"/>'
)


def item(name, content, tier=None):
    data = content.read_bytes() if isinstance(content, Path) else content.encode()
    return Item(
        name, hashlib.sha256(data).hexdigest(), "s", name, "", tier, content if isinstance(content, Path) else data
    )


@pytest.fixture(scope="module")
def checkpoint(tmp_path_factory):
    """It writes KNOWN, whatever it is shown."""
    outline = encode_png(draw_outline(framed(normalise(KNOWN)), ViewParams()))
    table = pa.Table.from_pylist([{"image": {"bytes": outline}, "polygons": to_polygons(KNOWN)}])
    params, folder = TrainParams(steps=60, batch_size=1, layers=1, learning_rate=0.01), tmp_path_factory.mktemp("model")
    vectorizer = build_tiny(params)
    list(train(vectorizer, table, params))
    vectorizer.save(folder, {})
    return folder


@pytest.fixture
def stage(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(steps, "RAY_FROM_ROWS", 1000)
    for name in ("RAY_ADDRESS", "DVC_STAGE", "VECTORARK_STORE"):
        monkeypatch.delenv(name, raising=False)
    stage = Stage("evaluate", Settings(sources={"s": {"path": ".", "licence": "MIT"}}), Store.of_project())
    with stage.store.locked():
        yield stage


@pytest.fixture
def score(stage, checkpoint):
    def score(items, inputs=("clean",), **settings):
        params = EvalParams(**{"temperature": 0, "max_new_tokens": 40, "samples": 2, "learned": False} | settings)
        [score.block] = score_items(stage, params, checkpoint, items, inputs)
        return {(each.posed.item.id, each.posed.input, each.system): each for each in score.block.results}

    return score


def test_the_model_is_scored_on_its_own_text_and_only_combined_falls_back(score, monkeypatch):
    monkeypatch.setattr(record, "folder_digest", Mock(wraps=record.folder_digest))
    results = score([item("known", KNOWN), item("other", OTHER)])
    known, other = (
        {key[2]: each.score for key, each in results.items() if key[0] == name} for name in ("known", "other")
    )
    assert all(each.ssim > 0.995 and each.chamfer < 0.3 and each.seconds > 0 for each in known.values())
    assert known["model"].tokens == known["round_trip"].tokens == count_tokens(to_polygons(KNOWN))
    assert other["model"].mse == other["model_best"].mse > 0.02
    assert other["combined"].mse == other["model_free"].mse < 0.0002
    assert {each.posed.item.tier for each in results.values()} == {"easy"}
    assert record.folder_digest.call_count == 1


def test_each_failure_has_its_cause_and_is_scored_as_the_protocols_page(score):
    items = [item("blank", svg("")), item("broken", "<svg"), item("known", KNOWN), item("shaded", SHADED)]
    results = score(items, max_new_tokens=3, systems=("model", "model_best", "combined", "round_trip"))
    assert {key[::2]: each.score.failure for key, each in results.items() if each.score.failure} == {
        **{("blank", system): "blank" for system in ("model", "model_best", "round_trip")},
        **{(name, system): "cut-off" for name in ("known", "shaded") for system in ("model", "model_best")},
        ("shaded", "round_trip"): "gradient",
    }
    assert [(each.id, cause.reason) for each, _, cause in score.block.skipped] == [("broken", "malformed-xml")]
    failed, inked = results["known", "clean", "model"], 96 * 32 / 128**2
    assert (failed.svg, failed.score.readability, failed.score.mse) == (None, None, pytest.approx(inked * 2 / 3))
    black = score(items[2:3], max_new_tokens=3, systems=("model",), protocol="sarena")["known", "clean", "model"]
    assert black.score.mse == pytest.approx(1 - inked * 2 / 3)


def test_every_input_is_scored_against_the_clean_picture(score):
    results = score([item("other", OTHER)], ("clean", "damaged", "cairo", "warped"), systems=("vtracer", "round_trip"))
    assert len({posed.case.image for posed in score.block.cases}) == 4
    assert {posed.case.reference for posed in score.block.cases} == {encode_png(picture_of(OTHER))}
    assert len({each.score for key, each in results.items() if key[2] == "round_trip"}) == 1
    clean, damaged = (results["other", kind, "vtracer"].score for kind in ("clean", "damaged"))
    assert damaged.readability.segments > 2 * clean.readability.segments


def test_an_image_is_scored_against_itself(score, tmp_path):
    (tmp_path / "wide.png").write_bytes(encode_png(picture_of(OTHER)[64:384]))
    results = score([item("wide", tmp_path / "wide.png", "own")], ("real",), systems=("model_free", "round_trip"))
    [(key, result)] = results.items()
    assert (key[2], result.score.chamfer, result.score.ssim > 0.995) == ("model_free", None, True)


def test_learned_metrics_are_those_of_the_pair(score):
    rules = PROTOCOLS["svgenius"]
    [result] = score([item("other", OTHER)], systems=("model",), protocol="svgenius", learned=True).values()
    pair = drawn(OTHER.encode(), rules), drawn(result.svg.encode(), rules)
    assert result.score.lpips == pytest.approx(lpips(pair[:1], pair[1:], standardised=True)[0], abs=1e-5)
    assert result.score.dino == pytest.approx(dino_similarity(*dino_features(pair)), abs=1e-5)
    assert result.score.lpips > 0.05 < 1 - result.score.dino


def test_only_new_rows_are_worked_on_and_a_takedown_finds_all_of_a_row(score, stage, monkeypatch):
    items, settings = [item("known", KNOWN), item("other", OTHER)], {"systems": ("model", "vtracer")}
    first, done, work = score(items[:1], **settings), [], task._outcomes
    monkeypatch.setattr(task, "_outcomes", lambda job, rows: done.extend(rows) or work(job, rows))
    both = score(items, **settings)
    assert first.items() <= both.items()
    assert len(done) == 7  # its input, outline and sample; two systems; two scores
    assert (score(items, **settings), len(done)) == (both, 7)
    purge(stage.store, [items[1].sha256])
    assert {name for _, table in stored_tables(stage.store) for name in table["id"].to_pylist()} == {"known"}


def test_retraining_scores_a_failure_whatever_the_protocol(checkpoint, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    evaluate = EvalParams(protocol="omnisvg", max_new_tokens=3, temperature=0)
    settings = Settings(sources={"s": {"path": ".", "licence": "MIT"}}, evaluate=evaluate)
    easy = score_tiers(checkpoint, [item("known", KNOWN)], settings)["easy"]
    assert (easy["failed"], easy["mse"]) == (1, pytest.approx(96 * 32 / 128**2 * 2 / 3))


@pytest.mark.parametrize("file", ["model.safetensors", record.RECORD])
def test_a_damaged_checkpoint_is_named(stage, checkpoint, tmp_path, file):
    folder = shutil.copytree(checkpoint, tmp_path / "model")
    (folder / file).write_bytes((folder / file).read_bytes()[:20])
    with pytest.raises(BuildError, match=f"the checkpoint {folder} is damaged"):
        list(score_items(stage, EvalParams(systems=("model",)), folder, [item("known", KNOWN)], ["clean"]))


def test_large_rows_are_cut_into_small_shards(stage, monkeypatch):
    monkeypatch.setattr(shards, "MAX_SHARD_BYTES", 100)
    work = [(item(name, KNOWN), Given(bytes(100))) for name in "abc"]
    assert [shard.rows for shard in steps._pack(stage, work, 16)] == [1, 1, 1]


def test_the_baselines_need_no_torch():
    code = "import sys, vectorark.evaluation.stage; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
