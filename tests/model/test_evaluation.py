import json
from pathlib import Path

import pyarrow as pa
import pytest

from vectorark.evaluation.params import EvalParams
from vectorark.model import evaluation
from vectorark.model.evaluation import evaluate_checkpoint, sample_rows
from vectorark.tables.cluster import LOG, stop_ray

SYSTEMS = "model", "vtracer", "round_trip", "round_trip_recovered"
PAINT = {"fill": "#c81e1eff", "stroke": None, "width": 0.0, "cap": "butt", "join": "miter", "miter_limit": 4.0}


@pytest.fixture
def rows(table):
    """The first three rectangles as dataset rows. The last is painted with a stroke."""
    rows = []
    for seed, (row, tier) in enumerate(zip(table.to_pylist()[:3], ("easy", "easy", "hard"), strict=True)):
        paint = PAINT | {"fill": None, "stroke": "#0000ffff", "width": 4.0, "join": "round"} if seed == 2 else PAINT
        style = f'fill="{paint["fill"] or "none"}" stroke="{paint["stroke"] or "none"}" stroke-width="4"'
        polygon = f'<polygon points="{row["polygons"].replace(",-1", "")}" {style} stroke-linejoin="round"/>'
        svg = f'<svg viewBox="0 0 128 128">{polygon}</svg>'
        rows.append(row | {"tier": tier, "svg": svg, "paints": [paint], "view": {"seed": seed}})
    return pa.Table.from_pylist(rows)


@pytest.fixture
def evaluate(trained, tmp_path):
    trained.save(tmp_path / "model", {})

    def evaluate(dataset, ids=None, **settings):
        params = EvalParams(**{"temperature": 0, "batch_size": 2, "max_new_tokens": 40} | settings)
        evaluate_checkpoint(params, dataset, tmp_path / "model", Path("reports/eval.json"), ids)
        return json.loads(Path("reports/eval.json").read_text())

    yield evaluate
    stop_ray()


def test_a_model_that_knows_the_drawings_reaches_its_ceiling(write_dataset, rows, evaluate):
    report = evaluate(write_dataset(test=rows))
    assert (report["test_rows"], report["scored_rows"]) == (3, 3)
    assert report["model"] == report["round_trip_recovered"]
    assert report["model"]["overall"]["ssim"] > 0.995
    assert f'"ssim": {report["model"]["overall"]["ssim"]}' in Path("reports/model-card.md").read_text()
    assert (report["round_trip"]["overall"]["ssim"], report["round_trip"]["overall"]["segments"]) == (1, 4)
    for system in SYSTEMS:
        tiers = report[system]["tiers"]
        assert {tier: scores["rows"] for tier, scores in tiers.items()} == {"easy": 2, "medium": 0, "hard": 1}
        assert tiers["medium"]["ssim"] is None


def test_only_the_given_rows_are_scored(write_dataset, rows, evaluate):
    report = evaluate(write_dataset(test=rows.append_column("id", [["a", "b", "c"]])), {"c"})
    assert (report["test_rows"], report["scored_rows"], report["model"]["tiers"]["hard"]["rows"]) == (3, 1, 1)


def test_cut_off_output_is_counted_in_its_tier(write_dataset, rows, evaluate):
    report = evaluate(write_dataset(test=rows), max_new_tokens=13)  # the first target takes 13, the others more
    failures = {tier: scores["failures"] for tier, scores in report["model"]["tiers"].items()}
    assert failures == {"easy": {"cut-off": 1}, "medium": {}, "hard": {"cut-off": 1}}
    assert [report[system]["overall"]["failed"] for system in SYSTEMS] == [2, 0, 0, 0]


def test_ray_gives_the_same_report(write_dataset, rows, evaluate, monkeypatch):
    dataset = write_dataset(test=rows)
    here = evaluate(dataset, max_rows=2)
    assert (here["test_rows"], here["scored_rows"], LOG.exists()) == (3, 2, False)
    monkeypatch.setattr(evaluation, "RAY_FROM_ROWS", 2)
    assert evaluate(dataset, max_rows=2) == here
    assert LOG.exists()


def test_an_empty_test_split_gives_null_scores(write_dataset, rows, evaluate, capsys):
    report = evaluate(write_dataset(train=rows))
    assert [(report[system]["overall"]["rows"], report[system]["overall"]["ssim"]) for system in SYSTEMS] == [
        (0, None)
    ] * 4
    assert "the test split is empty" in capsys.readouterr().out


def test_the_sample_is_seeded_and_without_repeats():
    table = pa.table({"n": range(100)})

    def sample(**settings):
        return [row["n"] for row in sample_rows(table, EvalParams(**settings))]

    assert len(set(sample(max_rows=30))) == 30
    assert sample(max_rows=30) == sample(max_rows=30) != sample(max_rows=30, seed=1)
    assert sample(max_rows=None) == sample(max_rows=500) == list(range(100))
