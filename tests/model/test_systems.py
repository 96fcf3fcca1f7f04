import subprocess
import sys

import numpy as np
import pytest
from skimage.metrics import structural_similarity

from vectorark.metrics.scores import picture_of
from vectorark.model.systems import Case, _score_polygons, score_case
from vectorark.svg.drawing import PAINT

SVG = '<svg viewBox="0 0 128 128"><path d="M0 0H64V64H0Z" fill="#00f"/></svg>'
SQUARE = "0,0,-1 64,0,-1 64,64,-1 0,64,-1"
BLUE = np.array([((0, 0, 255, 255), (0, 0, 0, 0), 0, 0, 0, 4)], PAINT)
WHITE_PAGE_MSE = 1 / 4 * 2 / 3  # a quarter of the page, in two channels of three


def scores(predicted, finished=True):
    return score_case(Case(SVG, SQUARE, BLUE, predicted, finished))


def test_the_right_text_scores_perfectly():
    model, vtracer, round_trip, recovered = scores(SQUARE)
    assert model == round_trip == recovered
    assert (model.ssim, model.mse, model.failure, model.readability.segments) == (1, 0, None, 4)
    assert vtracer.ssim > 0.99
    assert vtracer.readability.elements == 2  # it draws the page too


def test_the_model_is_scored_on_its_own_text():
    model, _, round_trip, _ = scores("0,0,-1 32,0,-1 32,64,-1 0,64,-1")
    assert (model.mse, round_trip.mse) == pytest.approx((WHITE_PAGE_MSE / 2, 0))


@pytest.mark.parametrize(
    ("predicted", "finished", "cause"),
    [
        (SQUARE, False, "cut-off"),
        (SQUARE[:-3], True, "malformed"),
        ("", True, "malformed"),
        ("<img>", True, "malformed"),
    ],
)
def test_bad_output_is_a_failure_scored_as_a_white_page(predicted, finished, cause):
    model, picture = scores(predicted, finished).model, picture_of(SVG)
    assert (model.failure, model.readability) == (cause, None)
    assert model.mse == pytest.approx(WHITE_PAGE_MSE)
    assert model.ssim == pytest.approx(structural_similarity(picture, picture * 0 + 255, channel_axis=2), abs=1e-4)


def test_any_text_in_the_grammar_gets_a_score():
    rng, picture = np.random.default_rng(0), picture_of(SVG)
    numbers = "0", "4", "4.01", "64", "128", "-50", "999999", "-999999"

    def contour():
        vertices = (
            f"{rng.choice(numbers)},{rng.choice(numbers)},{rng.choice(['-1', '0', '9', '999999'])}"
            for _ in range(rng.integers(1, 6))
        )
        return rng.choice(["", "~"]) + " ".join(vertices)

    for _ in range(12):
        text = f"{contour()};{contour()}\n{contour()}"
        score = _score_polygons(picture, text)
        assert 0 <= score.mse <= 1, text
        assert score.readability.elements == 2, text


def test_workers_do_not_import_torch():
    code = "import sys, vectorark.model.evaluation; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
