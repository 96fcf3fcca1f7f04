import numpy as np
import pytest

from vectorark.rejection import Reason
from vectorark.report.charts import linear_axis, log_axis, thinned
from vectorark.report.markup import cut, share, tick
from vectorark.report.reasons import EXPLANATIONS


def test_every_reason_is_explained():
    assert EXPLANATIONS.keys() == set(Reason)


def test_an_axis_has_a_few_round_ticks_around_any_values():
    assert linear_axis([0, 3.7]).ticks == [0, 1, 2, 3, 4]
    assert linear_axis([0.83, 1]).ticks == [0.8, 0.85, 0.9, 0.95, 1]
    assert linear_axis([0, 2], whole=True).ticks == [0, 1, 2]
    assert linear_axis([0, 120]).ending_at(120)[:3] == ([0, 50, 100], 0, 120)
    assert (log_axis([3, 450]).ticks, log_axis([10]).place(100)) == ([1, 10, 100, 1000], 100)
    rng = np.random.default_rng(0)
    for values in [[0], [1], [-2], *(rng.normal(size=2) * 10.0 ** rng.integers(-8, 8) for _ in range(200))]:
        axis = linear_axis(values)
        assert 2 <= len(axis.ticks) <= 7
        assert all(0 <= axis.place(value) <= 100 for value in values)


def test_a_long_curve_keeps_its_ends():
    assert (thinned(range(1001), 3), thinned([7], 3), thinned([], 3)) == ([0, 500, 1000], [7], [])


@pytest.mark.parametrize(
    ("found", "expected"),
    [
        ([share(1, 10**6), share(10**6 - 1, 10**6), share(1, 3), share(2, 2)], "<0.1% >99.9% 33.3% 100%"),
        (map(tick, (0, 0.25, 8192, 20_000, 3e6)), "0 0.25 8,192 20k 3M"),
        ([cut("abcdefghij", 6), cut("abcdef", 6)], "abc…ij abcdef"),
    ],
)
def test_figures_are_short_and_do_not_mislead(found, expected):
    assert " ".join(found) == expected
