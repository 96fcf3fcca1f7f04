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
        paint = f'fill="#{rng.choice(["c33", "3c3", "888"])}" fill-opacity="{rng.choice([1, 1, 0.5])}"'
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


def test_a_translucent_shape_of_one_colour_stays_one_shape():
    scene = read_scene(
        b'<svg viewBox="0 0 9 9"><circle cx="4" cy="4" r="3" fill="red" stroke="red" opacity=".5"/></svg>'
    )
    assert [(layer.fill, layer.pen) for layer in scene.layers] == [((255, 0, 0, 0.5), None)]
    assert scene.layers[0].box == pytest.approx((0.5, 0.5, 7.5, 7.5), abs=0.01)


def test_shapes_of_one_colour_are_joined_only_where_they_overlap():
    discs = "".join(f'<circle cx="{x}" cy="{y}" r="10"/>' for x, y in [(20, 20), (30, 20), (40, 20), (56, 36)])
    layers = read_scene(f'<svg viewBox="0 0 99 99"><g opacity=".5">{discs}</g></svg>'.encode()).layers
    assert np.round([layer.box for layer in layers], 2).tolist() == [[10, 10, 50, 30], [46, 26, 66, 46]]


def test_pieces_that_share_edges_are_cut_again_without_spilling():
    """Skia's intersection of two of these takes in the whole red square."""
    inner = (
        '<circle cx="62" cy="62" r="28" fill="blue" stroke="green" stroke-width="10"/>'
        '<rect x="40" width="20" height="100" fill="gold" fill-opacity=".5" stroke="#27c"/>'
    )
    body = f'<g opacity=".7"><rect x="10" y="10" width="50" height="50" fill="red"/><g opacity=".6">{inner}</g></g>'
    drawing = assemble(read_scene(f'<svg viewBox="0 0 100 100">{body}</svg>'.encode()))
    assert render_svg(write_svg(drawing, on_page=True).encode(), 100)[20, 20, 3] == pytest.approx(0.7 * 255, abs=1)


@pytest.mark.parametrize("spread", [(100, 10), (10, 100)])
def test_the_sweep_finds_the_pairs_that_brute_force_finds(spread):
    rng = np.random.default_rng(0)
    corners = rng.integers(0, spread, (200, 2)).astype(float)
    boxes = np.hstack([corners, corners + rng.integers(1, 6, (200, 2))])
    expected = [(i, j) for i in range(200) for j in range(i + 1, 200) if overlap(boxes[i], boxes[j])]
    assert sorted(_overlapping(boxes)) == expected
