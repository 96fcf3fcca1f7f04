import pytest

from vectorark.retraining.decision import objections, shrunk_sources
from vectorark.settings import RetrainParams

RULES = RetrainParams()


def tiers(**hard):
    usual = {"rows": 100, "failed": 10, "ssim": 0.9, "mse": 0.02}
    return {"easy": usual, "medium": usual, "hard": usual | hard}


@pytest.mark.parametrize("hard", [{}, {"ssim": 0.895, "mse": 0.022, "failed": 12}, {"ssim": 1, "mse": 0, "failed": 0}])
def test_a_model_that_is_better_or_within_every_margin_passes(hard):
    assert objections(tiers(**hard), tiers(), RULES) == []


@pytest.mark.parametrize(
    ("hard", "words"),
    [
        ({"ssim": 0.894}, "hard: SSIM fell by 0.006"),
        ({"ssim": float("nan")}, "hard: SSIM fell by nan"),
        ({"mse": 0.0221}, "hard: MSE rose by 0.0021"),
        ({"failed": 13, "ssim": 0.99}, "hard: the share of failures rose by 0.03"),
        ({"rows": 29}, "hard: 29 unseen test rows"),
    ],
)
def test_one_worse_tier_is_enough_however_much_the_others_gain(hard, words):
    candidate = tiers(**hard) | {"easy": {"rows": 100, "failed": 0, "ssim": 1, "mse": 0}}
    [objection] = objections(candidate, tiers(), RULES)
    assert objection.startswith(words)


def test_a_first_model_needs_only_enough_rows():
    empty = tiers(rows=0, failed=0, ssim=None, mse=None)
    assert objections(tiers(rows=30), None, RULES) == []
    assert len(objections(empty, None, RULES)) == 1
    assert objections(empty, empty, RetrainParams(min_rows=0)) == []


def test_each_source_is_held_to_its_own_size():
    before = {name: {"inputs": 100, "readable": 90} for name in ("steady", "halved", "emptied", "removed")}
    now = {
        "steady": {"inputs": 90, "readable": 81},
        "halved": {"inputs": 50, "readable": 45},
        "emptied": {"inputs": 100, "readable": 80},
        "new": {"inputs": 1000, "readable": 1},
    }
    assert shrunk_sources(before, now, 0.1) == [
        "source halved has shrunk from 100 to 50 inputs",
        "source emptied has shrunk from 90 to 80 readable inputs",
    ]
