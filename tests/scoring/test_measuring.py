from unittest.mock import Mock

from vectorark.metrics import measure as measuring
from vectorark.metrics.measure import Reference, measure
from vectorark.metrics.protocols import OURS
from vectorark.metrics.scores import picture_of, summarise
from vectorark.raster.png import encode_png
from vectorark.rejection import Reason, Rejected
from vectorark.scoring.measuring import Failure, measure_all
from vectorark.tables.child import _outcome

QUARTER = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 2 2"><rect width="1" height="1"/></svg>'
REFERENCE = Reference(encode_png(picture_of(QUARTER)), QUARTER.encode())


def test_a_prediction_that_is_too_much_for_readability_keeps_its_pixel_metrics():
    names, asked = ["plain", "crowded", "endless", "cut", "absent"], []

    def supervised(places, pixels_only):
        asked.append(places)
        for name in (names[place] for place in places):
            if name == "endless" or (name == "crowded" and not pixels_only):
                yield Rejected(Reason.TIMED_OUT, "too long")
            else:
                svg = QUARTER[: 9 if name == "cut" else None].encode()
                yield _outcome(lambda svg: measure(REFERENCE, svg, OURS, pixels_only), svg)

    found = list(measure_all([REFERENCE] * 5, [None] * 4 + [Failure("missing", "no file")], OURS, supervised))
    assert asked == [[0, 1, 2, 3], [1, 2]]
    assert [(score.failure, score.mse, bool(score.readability)) for _, score, _ in found] == [
        (None, 0, True),
        (None, 0, False),
        ("unrenderable", 0.25, False),
        ("unrenderable", 0.25, False),
        ("missing", 0.25, False),
    ]
    assert found[1].detail == "no readability or Chamfer distance: timed-out: too long"
    overall = summarise([score for _, score, _ in found], ["easy"] * 5)["overall"]
    assert (overall["failed"], overall["without_readability"], overall["segments"]) == (3, 1, 4)


def test_a_prediction_that_readability_refuses_keeps_its_other_metrics(monkeypatch):
    monkeypatch.setattr(measuring, "readability", Mock(side_effect=Rejected(Reason.TOO_LARGE, "too much")))
    _, score, detail = measure(REFERENCE, QUARTER.encode(), OURS)
    assert (score.ssim, score.readability, score.chamfer, detail) == (1, None, 0, "no readability: too-large: too much")
