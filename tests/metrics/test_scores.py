import gzip

import numpy as np
import pytest
from scipy.stats import bootstrap

from vectorark.metrics import scores
from vectorark.metrics.fidelity import mse
from vectorark.metrics.measure import Reference, measure
from vectorark.metrics.protocols import OURS
from vectorark.metrics.rasters import letterboxed
from vectorark.metrics.scores import Score, picture_of, score_failure, summarise
from vectorark.polygon.text import count_tokens
from vectorark.raster.png import encode_png

QUARTER = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2"><rect width="1" height="1"/></svg>'


def score_svg(reference, svg):
    return measure(Reference(encode_png(reference), None), svg.encode(), OURS).score


def test_a_failure_scores_as_a_white_page():
    score = score_failure(picture_of(QUARTER), "unrenderable")
    assert (score.failure, score.mse, score.readability) == ("unrenderable", 0.25, None)
    assert score.ssim == pytest.approx(0.75, abs=0.01)


def test_failures_count_in_fidelity_and_not_in_readability():
    reference = picture_of(QUARTER)
    good, bad = score_svg(reference, QUARTER), score_failure(reference, "cut-off")
    summary = summarise([good, bad, bad, bad], ["easy", "easy", "hard", "hard"])
    fields = "rows", "failed", "failures", "mse", "segments"
    groups = {"overall": summary["overall"], **summary["tiers"]}
    assert {name: [group[field] for field in fields] for name, group in groups.items()} == {
        "overall": [4, 3, {"cut-off": 3}, 0.1875, 4],
        "easy": [2, 1, {"cut-off": 1}, 0.125, 4],
        "medium": [0, 0, {}, None, None],
        "hard": [2, 2, {"cut-off": 2}, 0.25, None],
    }


def test_l1_and_siou_of_two_overlapping_squares():
    score = score_svg(picture_of(QUARTER), QUARTER.replace("<rect", '<rect x=".5"'))
    assert (score.l1, score.siou) == (0.25, pytest.approx(1 / 3))


def test_tokens_are_those_of_the_text_however_the_file_is_stored():
    reference = Reference(encode_png(picture_of(QUARTER)), None)
    files = QUARTER.encode(), QUARTER.encode("utf-16"), gzip.compress(QUARTER.encode())
    assert {measure(reference, file, OURS).score.tokens for file in files} == {count_tokens(QUARTER)}


def test_the_backdrop_of_a_letterboxed_page_costs_no_chamfer_distance():
    wide = QUARTER.replace("0 0 2 2", "0 0 3 2").replace("<rect", '<rect width="3" height="2" fill="tan"/><rect')
    reference = Reference(encode_png(picture_of(wide)), wide.encode())
    score = measure(reference, wide.replace("0 0 3 2", "0 -.5 3 3").encode(), OURS).score
    assert (score.mse, score.chamfer) == pytest.approx((0, 0), abs=1e-3)


@pytest.mark.parametrize(("width", "height"), [(640, 427), (299, 448), (500, 500), (3000, 3)])
def test_an_image_lies_where_an_svg_of_its_shape_does(width, height):
    rgba = np.zeros((height, width, 4), np.uint8)
    x, y = width // 3, height // 3
    rgba[y : 2 * y, x : 2 * x, 3] = 255
    svg = f'<svg viewBox="0 0 {width} {height}"><path d="M{x} {y}h{x}v{y}H{x}z"/></svg>'
    assert mse(letterboxed(rgba, OURS), picture_of(svg)) < 2e-5


def test_an_interval_does_not_depend_on_how_many_resamples_are_drawn_at_once(monkeypatch):
    values = np.random.default_rng(1).exponential(size=81)
    whole = scores._interval(values)
    for picks in 1, 300 * 81:
        monkeypatch.setattr(scores, "_PICKS_AT_ONCE", picks)
        assert scores._interval(values) == whole


def test_the_interval_is_scipys_percentile_bootstrap():
    values = np.random.default_rng(1).exponential(size=80)
    found = summarise([Score(value, 0, None) for value in values], ["easy"] * 80)["overall"]["intervals"]
    expected = bootstrap([values], np.mean, method="percentile", rng=0).confidence_interval
    assert found["ssim"] == pytest.approx(list(expected), abs=0.03)
    assert (found["mse"], found["rq"]) == ([0, 0], None)
