"""Control-point noise: the degradation that the paper compares its own with."""

from dataclasses import replace

import numpy as np

from vectorark.svg.drawing import Drawing


def jittered(drawing: Drawing, reach: float, seed: int) -> Drawing:
    """Move each control point by up to `reach` along each axis.

    Points in one place move together, so contours stay whole and lines stay straight.
    """
    segments = drawing.geometry.segments
    places, owners = np.unique(segments[..., 0] + 1j * segments[..., 1], return_inverse=True)
    shifts = reach * (2 * np.random.default_rng(seed).random((len(places), 2)) - 1)
    moved = segments + shifts[owners.ravel()].reshape(segments.shape)
    return replace(drawing, geometry=drawing.geometry._replace(segments=moved))
