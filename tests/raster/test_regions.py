import cv2
import numpy as np
import pytest
from skimage.measure import label

from vectorark.raster.regions import find_regions

DEGRADATIONS = [(448, 0), (336, 0.5), (280, 1.0), (224, 1.5)]


def count(labels):
    return len(np.unique(labels))


@pytest.mark.parametrize(("size", "blur"), DEGRADATIONS)
@pytest.mark.parametrize("colour", ["black", "red", "#ffe000", "#f4f4f4"])
def test_a_blurred_disc_is_one_region_of_the_right_area(picture, colour, size, blur):
    labels = find_regions(picture(f'<circle cx="64" cy="64" r="40" fill="{colour}"/>', size, blur))
    assert count(labels) == 2
    assert np.sqrt((labels == 1).sum() / np.pi) == pytest.approx(40 * size / 128, abs=0.35)


@pytest.mark.parametrize(("size", "blur"), DEGRADATIONS)
def test_grey_beside_black_and_white_makes_no_halo(picture, size, blur):
    body = '<circle cx="64" cy="64" r="50"/><rect x="60" y="50" width="62" height="28" fill="grey"/>'
    labels = find_regions(picture(body, size, blur))
    assert count(labels) == 3
    rows = np.flatnonzero((labels == labels[size // 2, size * 3 // 4]).any(axis=1))
    assert [rows[0], rows[-1] + 1] == pytest.approx([50 * size / 128, 78 * size / 128], abs=2)


@pytest.mark.parametrize(("size", "blur"), DEGRADATIONS)
def test_a_line_that_fades_to_a_point_does_not_leak_into_the_page(picture, size, blur):
    labels = find_regions(picture('<path d="M10 20 L120 70 L10 28Z"/>', size, blur))
    assert label(labels != 0).max() == 1
    assert labels[size * 28 // 128, size * 20 // 128] != 0
    assert np.flatnonzero(labels.any(axis=0))[-1] > 105 * size / 128


@pytest.mark.parametrize("angle", [0, 12, 30, 45, 78, 135])
def test_a_hairline_stays_in_one_piece(picture, angle):
    body = f'<path d="M14 64H114" stroke="black" stroke-width=".2" transform="rotate({angle} 64 64)"/>'
    line = find_regions(picture(body, 448)) != 0
    assert label(line).max() == 1
    assert line.sum() > 340


@pytest.mark.parametrize("seed", range(5))
def test_flat_blocks_give_their_connected_components(seed):
    generator = np.random.default_rng(seed)
    blocks = np.cumsum(generator.integers(0, 2, (12, 12)), axis=1) + 20 * np.arange(12)[:, None]
    expected = np.kron(blocks, np.ones((16, 16), int))
    colours = np.stack([expected % 4 * 80, expected // 20 * 20, expected // 20 % 2 * 255], axis=2).astype(np.uint8)
    labels = find_regions(colours)
    assert count(labels) == count(expected) == count(labels * 1000 + expected)


def test_noise_and_uneven_light_make_no_regions(picture):
    rgb = picture('<circle cx="64" cy="64" r="40" fill="teal"/>', 300) * np.linspace(0.8, 0.95, 300)[:, None, None]
    noisy = (rgb + np.random.default_rng(0).normal(0, 2, rgb.shape)).clip(0, 255).astype(np.uint8)
    assert count(find_regions(cv2.GaussianBlur(noisy, (0, 0), 0.5))) == 2


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (9, 1), (2, 2), (3, 50), (60, 60)])
def test_random_pixels_of_any_shape_are_all_labelled(shape):
    labels = find_regions(np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8))
    assert labels.shape == shape
    assert 0 <= labels.min() <= labels.max() < labels.size
