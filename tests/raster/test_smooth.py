import cv2
import numpy as np
import pytest

from vectorark.raster.smooth import CORNER_CUT, OUTSET, PIECE, smoothed


@pytest.mark.parametrize("seed", range(20))
def test_the_line_is_closed_and_stays_on_any_polygon(seed):
    generator = np.random.default_rng(seed)
    polygon = generator.integers(0, generator.choice([4, 30, 400]), (generator.integers(3, 12), 2)).astype(float)
    points = smoothed(polygon)
    distances = [cv2.pointPolygonTest(polygon.astype(np.float32), point, True) for point in points.tolist()]
    assert np.abs(distances).max() <= OUTSET + CORNER_CUT + 1e-3
    assert (points[0] == points[-1]).all()
    assert np.hypot(*np.diff(points, axis=0).T).max() <= 2 * PIECE


def test_a_rectangle_keeps_its_size():
    points = smoothed(np.array([(10.0, 20.0), (90.0, 20.0), (90.0, 50.0), (10.0, 50.0)]))
    assert [*points.min(axis=0), *points.max(axis=0)] == pytest.approx([10, 20, 90, 50])
