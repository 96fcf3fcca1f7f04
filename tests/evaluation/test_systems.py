from types import SimpleNamespace
from unittest.mock import Mock

from vectorark.evaluation import systems, timing
from vectorark.evaluation.systems import Sampled, vectorize_row
from vectorark.evaluation.timing import SharedWork
from vectorark.inference import vectorize
from vectorark.metrics.scores import picture_of
from vectorark.raster.params import ViewParams
from vectorark.raster.png import encode_png

DISC = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 9 9"><circle cx="4" cy="5" r="3" fill="#d22"/></svg>'
SQUARE, ROUND = "4,4,-1 124,4,-1 124,124,-1 4,124,-1", "4,4,55 124,4,55 124,124,55 4,124,55"


def test_four_systems_fit_each_candidate_once_and_write_what_they_would_alone(monkeypatch):
    image, view = encode_png(picture_of(DISC)[::4, ::4]), ViewParams()
    tasks = ([SQUARE], True), ([SQUARE, ROUND], True), ([], False), ([SQUARE, ROUND], False)
    rows, alone = [Sampled(image, *task) for task in tasks], []
    for row in rows:
        alone.append(vectorize_row(row, view, "polygons", "pixels").svg)
        systems._work_on.cache_clear()
    for name in "refine", "examine":
        monkeypatch.setattr(vectorize, name, Mock(wraps=getattr(vectorize, name)))
    assert [vectorize_row(row, view, "polygons", "pixels").svg for row in rows] == alone
    assert (vectorize.refine.call_count, vectorize.examine.call_count) == (3, 1)
    assert "model sample 2 of 2" in alone[1]


def test_work_that_was_spared_still_counts_in_a_systems_seconds(monkeypatch):
    work, spent = SharedWork(), []
    monkeypatch.setattr(timing, "time", SimpleNamespace(process_time=lambda: sum(spent)))

    def piece(text):
        spent.append(len(text))

    def system(*texts):
        return work.timed(lambda: [spent.append(100), *(work.once(piece, text) for text in texts)])[1]

    assert [system("aa"), system("aa", "bbb"), system("bbb")] == [102, 105, 103]
    assert sum(spent) == 305
