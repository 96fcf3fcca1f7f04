"""Clips and group opacity on random shapes, against resvg's compositing."""

import numpy as np
import pytest

from vectorark.svg.assemble import assemble
from vectorark.svg.cutter import _overlapping
from vectorark.svg.geometry.bounds import overlap
from vectorark.svg.read.scene import read_scene
from vectorark.svg.reference import render_svg
from vectorark.svg.write import write_svg


def shapes(rng: np.random.Generator, count: int) -> str:
    def shape() -> str:
        x, y, size = rng.uniform(10, 80), rng.uniform(10, 80), rng.uniform(5, 25)
        paint = f'fill="#{rng.bytes(3).hex()}" fill-opacity="{rng.choice([1, 1, 0.5])}"'
        paint += f' stroke="#{rng.bytes(3).hex()}" stroke-width="4"' * int(rng.random() < 0.3)
        if rng.random() < 0.5:
            return f'<circle cx="{x}" cy="{y}" r="{size}" {paint}/>'
        return f'<rect x="{x}" y="{y}" width="{size}" height="{2 * size}" {paint}/>'

    return "".join(shape() for _ in range(count))


@pytest.mark.parametrize("effect", ['opacity=".6"', 'clip-path="url(#c)"', 'mask="url(#m)"'])
@pytest.mark.parametrize("seed", range(4))
def test_cut_layers_composite_as_the_group_does(effect, seed):
    rng = np.random.default_rng(seed)
    effects = f'<clipPath id="c">{shapes(rng, 6)}</clipPath><mask id="m">{shapes(rng, 4)}</mask>'
    data = f'<svg viewBox="0 0 100 100">{effects}<g {effect}>{shapes(rng, 8)}</g></svg>'.encode()
    ours = render_svg(write_svg(assemble(read_scene(data)), on_page=True).encode(), 256)
    apart = np.abs(ours.astype(int) - render_svg(data, 256)).max(axis=2) > 8
    thick = np.lib.stride_tricks.sliding_window_view(apart, (3, 3)).all(axis=(2, 3))  # seams are thinner
    assert ours.any()
    assert not thick.any()


@pytest.mark.parametrize("spread", [(100, 10), (10, 100)])
def test_the_sweep_finds_the_pairs_that_brute_force_finds(spread):
    rng = np.random.default_rng(0)
    corners = rng.integers(0, spread, (200, 2)).astype(float)
    boxes = np.hstack([corners, corners + rng.integers(1, 6, (200, 2))])
    expected = [(i, j) for i in range(200) for j in range(i + 1, 200) if overlap(boxes[i], boxes[j])]
    assert sorted(_overlapping(boxes)) == expected
