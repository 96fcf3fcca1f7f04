from pathlib import Path

import numpy as np
import pytest

from vectorark.metrics.elements import Elements


def elements(body):
    return Elements(f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 16">{body}</svg>'.encode())


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('<path d="M0 0H9V9Z"/>', 3),
        ('<path d="M0 0H9V9L0 0Z"/>', 3),
        ('<path d="M0 0a5 5 0 1110 0 5 5 0 11-10 0z"/>', 2),
        ('<path d="M0 0Q1 5 3 3T9 9C1 2 3 4 5 6M1 1 2 2"/>', 4),
        ("<path/>", 0),
        ('<polygon points="0,0 4,0 4,4"/>', 3),
        ('<polyline points="0,0 4,0 4,4"/>', 2),
        ('<rect width="50%" height="4"/>', 4),
        ('<rect width="4" height="4" ry="1"/>', 8),
        ('<circle r="3"/><g><line x2="4"/></g>', 5),
    ],
)
def test_segments_are_counted_as_written(body, expected):
    assert elements(body).segments() == expected


def test_definitions_are_not_elements():
    body = '<defs><path id="p"/></defs><clipPath><rect/></clipPath><g><a><circle/></a></g><use href="#p"/>'
    assert elements(body).tags == ["circle", "use"]


def test_a_use_keeps_its_picture_when_the_group_that_it_copies_is_taken_out():
    used = elements('<g id="a"><rect width="4" height="4"/></g><use href="#a" x="8"/>')

    def columns(images):
        return [np.flatnonzero(image[0, :, 3]).tolist() for image in images]

    assert columns(used.render_only([index], 16) for index in (0, 1)) == [[0, 1, 2, 3], [8, 9, 10, 11]]


@pytest.mark.parametrize("case", sorted(Path(__file__).parents[1].glob("cases/*.svg")), ids=lambda case: case.stem)
def test_all_the_elements_taken_out_of_a_file_draw_its_picture(case):
    parts = Elements(case.read_bytes())
    assert np.array_equal(parts.render_only(range(len(parts.tags)), 48), parts.render(48))
    for index in range(0 if parts.has_background else len(parts.tags)):
        ink, whole = (image[..., 3].sum() for image in (parts.render_one(index, 48)[1], parts.render_only([index], 48)))
        assert ink == pytest.approx(whole, rel=0.02, abs=255)
