import numpy as np
import pytest
from scipy.spatial import KDTree

from vectorark.raster.boundaries import trace_boundaries
from vectorark.raster.chains import trace_cracks

pytestmark = pytest.mark.parametrize("trace", [trace_boundaries, trace_cracks])


def length(lines):
    return np.hypot(*(lines[:, 2:] - lines[:, :2]).T).sum()


def test_one_region_has_no_boundary(trace):
    assert trace(np.zeros((50, 50), np.int32)).shape == (0, 4)


def test_shared_boundaries_are_drawn_once_and_the_pictures_edge_never(trace):
    labels = np.kron(np.arange(9, dtype=np.int32).reshape(3, 3), np.ones((60, 60), np.int32))
    assert length(trace(labels)) == pytest.approx(4 * 180, rel=0.02)


@pytest.mark.parametrize("seed", range(5))
def test_every_boundary_of_a_mosaic_is_followed(trace, seed):
    sites = np.random.default_rng(seed).uniform(0, 200, (15, 2))
    centres = np.indices((200, 200))[::-1].transpose(1, 2, 0) + 0.5
    labels = KDTree(sites).query(centres)[1].astype(np.int32)
    across, down = labels[:, 1:] != labels[:, :-1], labels[1:] != labels[:-1]
    cracks = np.vstack([(centres[:, 1:] - (0.5, 0))[across], (centres[1:] - (0, 0.5))[down]])
    lines = trace(labels)
    middles = (lines[:, :2] + lines[:, 2:]) / 2
    assert KDTree(cracks).query(middles)[0].max() < 2
    assert np.percentile(KDTree(middles).query(cracks)[0], 99) < 2


@pytest.mark.parametrize("radius", [8, 30, 90])
def test_neither_side_of_a_ring_is_pushed_outwards(trace, radius):
    distance = np.hypot(*(np.indices((240, 240)) + 0.5 - 120.3))
    lines = trace(((distance > radius) & (distance < radius + 12)).astype(np.int32))
    radii = np.hypot(*(lines[:, :2] - 120.3).T)
    assert radii[radii < radius + 6].mean() == pytest.approx(radius, abs=0.25)
    assert radii[radii > radius + 6].mean() == pytest.approx(radius + 12, abs=0.25)
