import numpy as np
import pytest
from svgpathtools import Arc, CubicBezier, Line, Path

from vectorark.svg.assemble import assemble
from vectorark.svg.read.scene import read_scene


@pytest.fixture(scope="session")
def drawing_of():
    """The drawing of some elements on a large page, without the render check."""

    def read(body):
        return assemble(read_scene(f'<svg viewBox="-500 -500 1000 1000">{body}</svg>'.encode()))

    return read


@pytest.fixture(scope="session")
def blob():
    """A smooth closed spline with no symmetry."""

    def make(rng):
        count = rng.integers(5, 12)
        angles = (np.arange(count) + rng.uniform(-0.3, 0.3, count)) * 2 * np.pi / count
        points = rng.uniform(50, 100, count) * np.exp(1j * angles)
        handles = (np.roll(points, -1) - np.roll(points, 1)) / 6
        ends = zip(points, points + handles, np.roll(points - handles, -1), np.roll(points, -1), strict=True)
        return Path(*(CubicBezier(*map(complex, controls)) for controls in ends))

    return make


@pytest.fixture(scope="session")
def scribble():
    """Random lines, arcs and cubics of very different sizes, with loops and near-cusps."""

    def make(rng):
        segments, pen = [], 0j
        for _ in range(rng.integers(2, 12)):
            size = rng.choice([0.3, 3, 30, 60])
            a, b, end = (pen + complex(*rng.uniform(-size, size, 2)) for _ in range(3))
            radius, flags = complex(*rng.uniform(size / 2, size, 2)), rng.integers(0, 2, 2).tolist()
            kinds = Line(pen, end), CubicBezier(pen, a, b, end), Arc(pen, radius, rng.uniform(0, 90), *flags, end)
            segments.append(kinds[rng.integers(3)])
            pen = end
        return Path(*segments)

    return make
