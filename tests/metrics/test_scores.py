import numpy as np
import pytest
from scipy.stats import bootstrap

from vectorark.metrics.measure import Reference, measure
from vectorark.metrics.protocols import OURS
from vectorark.metrics.rasters import packed
from vectorark.metrics.scores import Score, picture_of, score_failure, summarise

QUARTER = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2"><rect width="1" height="1"/></svg>'


def score_svg(reference, svg):
    return measure(Reference(packed(reference), None), svg.encode(), OURS).score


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


def test_the_interval_is_scipys_percentile_bootstrap():
    values = np.random.default_rng(1).exponential(size=80)
    found = summarise([Score(value, 0, None) for value in values], ["easy"] * 80)["overall"]["intervals"]
    expected = bootstrap([values], np.mean, method="percentile", rng=0).confidence_interval
    assert found["ssim"] == pytest.approx(list(expected), abs=0.03)
    assert (found["mse"], found["rq"]) == ([0, 0], None)
