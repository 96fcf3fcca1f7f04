from itertools import combinations, permutations

import numpy as np
import pytest

from vectorark.recover.order import orderings


@pytest.mark.parametrize("seed", range(10))
def test_each_way_to_stack_the_shapes_is_given_once(seed):
    rng, shapes = np.random.default_rng(seed), range(5)
    pairs = [pair for pair in combinations(shapes, 2) if rng.random() < 0.6]
    overlaps = [{a + b - shape: 1.0 for a, b in pairs if shape in (a, b)} for shape in shapes]
    containers = {shape: {b for a, b in pairs if a == shape and rng.random() < 0.3} for shape in shapes}

    def stacking(order):
        return tuple(order.index(a) < order.index(b) for a, b in pairs)

    allowed = (o for o in permutations(shapes) if all(o.index(c) < o.index(s) for s in shapes for c in containers[s]))
    found = orderings([], shapes, overlaps, containers)
    assert sorted(map(stacking, found)) == sorted(set(map(stacking, allowed)))
