import numpy as np
import pytest

from vectorark.tables.neighbours import all_neighbours, first_neighbours


@pytest.mark.parametrize(
    ("seed", "centres", "spread", "queries", "rows"),
    [(0, 40, 7, 300, 900), (1, 1, 0, 20, 200), (2, 3, 6, 200, 500), (3, 5, 3, 0, 9), (4, 5, 3, 9, 0), (5, 2, 5, 9, 1)],
)
def test_the_tree_finds_what_comparing_all_pairs_finds(seed, centres, spread, queries, rows):
    generator = np.random.default_rng(seed)
    middles = generator.choice([0, 3, 100, 255], (centres, 64))

    def points(count):
        noise = generator.integers(-spread, spread + 1, (count, 64))
        return (middles[generator.integers(centres, size=count)] + noise).clip(0, 255).astype(np.uint8)

    these, those = points(queries), points(rows)
    near = np.abs(these[:, None].astype(np.int16) - those).max(axis=2) <= 10
    assert near.any() or not near.size
    assert all_neighbours(these, those, 10).tolist() == np.argwhere(near).tolist()
    assert first_neighbours(these, those, 10).tolist() == [row.argmax() if row.any() else -1 for row in near]


def test_rows_of_different_widths_are_refused():
    with pytest.raises(ValueError, match="rows of 32 and 64 bytes"):
        all_neighbours(np.zeros((1, 32), np.uint8), np.zeros((1, 64), np.uint8), 1)
