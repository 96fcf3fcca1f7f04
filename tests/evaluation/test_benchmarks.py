import pyarrow as pa
import pytest

from vectorark.evaluation import stage
from vectorark.evaluation.benchmarks import _allowed, _chosen, named_tier, of_images
from vectorark.evaluation.params import EvalParams
from vectorark.evaluation.stage import _require_tools
from vectorark.pipeline.near import FINGERPRINT_BYTES
from vectorark.pipeline.takedowns import TAKEDOWNS, Takedown, add_takedowns
from vectorark.settings import load_settings
from vectorark.tables.errors import BuildError


@pytest.mark.parametrize(
    ("path", "tier"),
    [
        ("easy/hard-hat.svg", "easy"),
        ("hard-set.zip/Easy/a.svg", "easy"),
        ("data/icons_hard-00000.parquet/17", "hard"),
        ("very hard/a.svg", "very hard"),
        ("uneasy/hardy.svg", "untiered"),
    ],
)
def test_a_path_names_its_tier(path, tier):
    assert named_tier(path, ["easy", "hard", "very hard"]) == tier


def test_a_copy_of_a_drawing_that_was_taken_down_is_left_out_though_it_has_no_polygons(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TAKEDOWNS.touch()
    gone, near, far = (bytes([level]) * FINGERPRINT_BYTES for level in (9, 10, 200))
    add_takedowns([Takedown(sha256="0" * 64, fingerprint=gone.hex()), Takedown(sha256="1" * 64)])
    rows = {"id": ["near", "far", "unread"], "signature": pa.nulls(3, pa.string()), "fingerprint": [near, far, None]}
    assert _allowed(pa.table(rows))["id"].to_pylist() == ["far", "unread"]


def test_a_rule_that_needs_dino_asks_for_it_before_any_work(monkeypatch):
    def absent(name):
        raise BuildError(f"no {name}")

    monkeypatch.setattr(stage, "fetch", absent)
    _require_tools(EvalParams(learned=False))
    with pytest.raises(BuildError, match="dinov2"):
        _require_tools(EvalParams(learned=False, choose="dino"))


def test_an_image_keeps_the_id_that_released_reports_give_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    TAKEDOWNS.touch()
    (tmp_path / "listing").write_text('{"logos/a.png": "00"}')
    [item] = of_images("drawn", tmp_path, tmp_path / "listing", EvalParams()).items
    assert (item.id, item.tier) == ("fb3bb40cd0436879", "logos")


def test_a_sample_is_seeded_and_stays_put_as_its_benchmark_grows():
    def sample(rows, **settings):
        return set(_chosen(map(str, range(rows)), EvalParams(**{"max_rows": 30} | settings)))

    assert len(sample(100)) == 30
    assert sample(100) != sample(100, seed=1)
    assert {name for name in sample(110) if int(name) < 100} <= sample(100)
    assert sample(100, max_rows=None) == sample(100, max_rows=500) == set(map(str, range(100)))


@pytest.mark.parametrize(
    ("evaluate", "message"),
    [
        ("benchmarks: {own: {source: icons}}", "needs a source 'icons' that has `benchmark: true`"),
        ("benchmarks: {own: {source: absent}}", "needs a source 'absent'"),
        ("benchmarks: {own: {}}", "every other needs a `source`"),
        ("benchmarks: {test: {input: [clean]}}", "did you mean inputs"),
        ("benchmarks: {test: {inputs: [blurred]}}", "'clean', 'damaged', 'cairo' or 'warped'"),
        ("benchmarks: {}", "nothing to score"),
        ("images: {test: pictures}", "both a benchmark and a folder"),
        ("systems: [model, model]", "each only once"),
        ("protocol: mine", "use ours, omnisvg"),
    ],
)
def test_a_mistake_in_the_parameters_is_named(tmp_path, evaluate, message):
    (tmp_path / "params.yaml").write_text(f"sources: {{icons: {{path: a, licence: MIT}}}}\nevaluate: {{{evaluate}}}")
    with pytest.raises(BuildError, match=message):
        load_settings(tmp_path / "params.yaml")
