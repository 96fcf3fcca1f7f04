from collections import Counter

import numpy as np
import pytest
from scipy.ndimage import median_filter
from scipy.spatial import KDTree

from vectorark.raster.chains import trace_cracks


def crack_middles(labels):
    centres = np.indices(labels.shape)[::-1].transpose(1, 2, 0) + 0.5
    across, down = labels[:, 1:] != labels[:, :-1], labels[1:] != labels[:-1]
    return np.vstack([(centres[:, 1:] - (0.5, 0))[across], (centres[1:] - (0, 0.5))[down]])


@pytest.mark.parametrize("seed", range(12))
def test_noise_of_any_shape_is_followed_to_a_pixel_and_no_line_ends_in_the_open(seed):
    generator = np.random.default_rng(seed)
    shape = (1, 30) if seed == 0 else (30, 1) if seed == 1 else generator.integers(8, 60, 2)
    labels = median_filter(generator.integers(0, 2 + seed % 3, shape, np.int32), 1 + 2 * (seed % 4 == 3))
    lines, cracks = trace_cracks(labels), crack_middles(labels)
    points = np.vstack([lines[:, :2] + share * (lines[:, 2:] - lines[:, :2]) for share in np.linspace(0, 1, 5)])
    assert KDTree(cracks).query(points)[0].max() < 1
    assert KDTree(points).query(cracks)[0].max() < 1.3
    loose = [end for end, count in Counter(map(tuple, lines.reshape(-1, 2))).items() if count == 1]
    assert all(x in (0, shape[1]) or y in (0, shape[0]) for x, y in loose)


def test_a_chequerboard_has_every_crack():
    labels = (np.indices((400, 400)).sum(axis=0) % 2).astype(np.int32)
    assert len(trace_cracks(labels)) == 2 * 400 * 399


@pytest.mark.parametrize("degrees", [2, 10, 27, 45, 63, 100, 160])
def test_a_slope_loses_its_stairs(degrees):
    normal = np.array([np.sin(np.radians(degrees)), -np.cos(np.radians(degrees))])
    labels = ((np.indices((200, 200))[::-1].transpose(1, 2, 0) + 0.5 - (100.1, 100.2)) @ normal > 0).astype(np.int32)
    ends = trace_cracks(labels)[:, :2] - (100.1, 100.2)
    assert (ends[np.abs(ends).max(axis=1) < 70] @ normal).std() < 0.15


def test_a_rectangle_keeps_its_corners_and_sides():
    labels = np.zeros((40, 50), np.int32)
    labels[5:30, 8:41] = 1
    ends = set(map(tuple, trace_cracks(labels).reshape(-1, 2)))
    assert {(8, 5), (41, 5), (41, 30), (8, 30)} <= ends
    assert all(x in (8, 41) or y in (5, 30) for x, y in ends)
