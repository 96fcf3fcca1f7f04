import numpy as np
import pytest

from vectorark.tracing.cracks import OTHER, find_loops


@pytest.mark.parametrize("seed", range(10))
def test_loops_enclose_each_region_and_walk_every_crack_once(seed):
    labels = np.random.default_rng(seed).integers(0, 3, (9, 13)).astype(np.int32)
    loops = find_loops(labels)
    assert np.bincount(loops.regions, loops.areas).tolist() == np.bincount(labels.ravel()).tolist()
    differing = (labels[1:] != labels[:-1]).sum() + (labels[:, 1:] != labels[:, :-1]).sum()
    assert len(np.unique(loops.cracks, axis=0)) == len(loops.cracks) == 2 * differing + 2 * (9 + 13)
    assert (loops.cracks[:, OTHER] == -1).sum() == 2 * (9 + 13)
