import numpy as np

from vectorark.svg.assemble import assemble
from vectorark.svg.check import mismatch
from vectorark.svg.read.scene import read_scene


def scene_of(body):
    return read_scene(f'<svg viewBox="0 0 100 100">{body}</svg>'.encode())


def test_seams_between_similar_translucent_colours_pass():
    rng = np.random.default_rng(0)
    for radius in 13, *rng.uniform(10, 45, 5):
        scene = scene_of(
            f'<circle cx="50" cy="50" r="{radius}" fill="#3c3" stroke="#2c4" stroke-width="4" opacity=".6"/>'
        )
        assert mismatch(assemble(scene), scene.reference) is None


def test_a_real_line_as_faint_as_a_seam_does_not():
    square = '<rect x="5" y="5" width="90" height="90" fill="#888"/>'
    lined = scene_of(f'{square}<path d="M50 20v9" stroke="black" stroke-width=".1"/>')
    assert mismatch(assemble(scene_of(square)), lined.reference) is not None
