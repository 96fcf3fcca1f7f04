import pytest

from vectorark.metrics.scores import picture_of, score_failure, score_svg, summarise

QUARTER = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2"><rect width="1" height="1"/></svg>'


def test_an_svg_that_cannot_be_rendered_scores_as_a_white_page():
    score = score_svg(picture_of(QUARTER), QUARTER[:-8])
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
