"""Scenes in the style of SHAPES: red, green and blue circles, squares and triangles on a 3×3 grid."""

import numpy as np

from vectorark.model.readable.page import hex_colour, page
from vectorark.model.readable.params import PAGE
from vectorark.tables.dataset import SPLITS

_GRID = 3
_CELL = PAGE / _GRID
_SIDES = (0.42, 0.84)  # of a cell; those of SHAPES are about 0.47 and 0.8
_JITTER = 0.06
_FILLED = 0.7  # the share of cells that hold a shape


def scene(seed: int, split: str, index: int) -> str:
    """An SVG of two to nine shapes. Unlike in SHAPES, they come in any size and stray from their cells' centres."""
    rng = np.random.default_rng([seed, SPLITS.index(split), index])
    cells = np.sort(rng.permutation(_GRID**2)[: max(rng.binomial(_GRID**2, _FILLED), 2)])
    return page(_shape(rng, int(cell)) for cell in cells)


def _shape(rng: np.random.Generator, cell: int) -> str:
    x, y = (np.array([cell % _GRID, cell // _GRID]) + 0.5 + rng.uniform(-_JITTER, _JITTER, 2)) * _CELL
    half = rng.uniform(*_SIDES) * _CELL / 2
    fill = hex_colour((np.eye(3)[rng.integers(3)] + rng.uniform(-0.22, 0.22, 3)).clip(0, 1))
    left, top, right, bottom = x - half, y - half, x + half, y + half
    shapes = (
        f'circle cx="{x:.2f}" cy="{y:.2f}" r="{half:.2f}"',
        f'rect x="{left:.2f}" y="{top:.2f}" width="{2 * half:.2f}" height="{2 * half:.2f}"',
        f'polygon points="{x:.2f},{top:.2f} {right:.2f},{bottom:.2f} {left:.2f},{bottom:.2f}"',
    )
    return f'<{shapes[rng.integers(3)]} fill="{fill}"/>'
