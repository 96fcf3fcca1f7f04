import numpy as np
import pytest

from vectorark.rejection import Reason, Rejected
from vectorark.svg.assemble import assemble
from vectorark.svg.drawing import Drawing
from vectorark.svg.read.scene import read_scene
from vectorark.svg.reference import render_svg
from vectorark.svg.validate import validate_normal_form
from vectorark.svg.write import write_svg


def page(body):
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100">{body}</svg>'.encode()


def drawing_of(body):
    return assemble(read_scene(page(body)))


@pytest.mark.parametrize("rule", ["nonzero", "evenodd"])
def test_any_tangle_comes_out_the_same_under_both_fill_rules(rule):
    rng = np.random.default_rng(0)
    for _ in range(30):
        contours = [rng.integers(-2, 13, (3, 3, 2)) * 10 for _ in range(rng.integers(1, 4))]
        data = "".join("M{} {}L{} {} {} {}C{} {} {} {} {} {}L{} {} {} {} {} {}z".format(*c.ravel()) for c in contours)
        body = f'<path d="{data}" fill-rule="{rule}"/>'
        drawing = drawing_of(body)
        assert validate_normal_form(write_svg(drawing), in_frame=True) == []
        expected, normal = render_svg(page(body), 256).astype(int), write_svg(drawing, on_page=True)
        for svg in normal, normal.replace("<path", '<path fill-rule="evenodd"'):
            assert abs(render_svg(svg.encode(), 256) - expected).max() <= 130


def test_the_ink_is_fitted_to_the_frame_and_finds_its_way_back():
    drawing = drawing_of('<path d="M20 30H70" stroke="red" stroke-width="10" stroke-linecap="round"/>')
    assert '<path d="M14 64L114 64" fill="none" stroke="#ff0000" stroke-width="20"' in write_svg(drawing)
    assert '<path d="M20 30L70 30" fill="none" stroke="#ff0000" stroke-width="10"' in write_svg(drawing, on_page=True)


@pytest.mark.parametrize(
    ("below", "shapes"),
    [
        ('<circle cx="50" cy="50" r="10"/>', 1),
        ('<circle cx="50" cy="50" r="10" fill="none" stroke="red"/>', 1),
        ('<circle cx="500" cy="50" r="10"/>', 1),
        ('<path d="M0 0L9 9"/>', 1),
        ('<circle cx="50" cy="50" r="30.3"/>', 2),
        ('<path d="M0 5.01H100v.02H0z"/>', 2),
    ],
)
def test_only_what_cannot_be_seen_is_dropped(below, shapes):
    assert drawing_of(f'{below}<circle cx="50" cy="50" r="30" fill="blue"/>').geometry.shapes == shapes


@pytest.mark.parametrize(
    ("data", "join", "stays"),
    [
        ("M20 20C80 80 20 80 80 20", "miter", False),
        ("M20 20C80 80 20 80 80 20", "round", True),
        ("M20 50H50v.01H80", "miter", False),
        ("M20 50H50h.01H80", "miter", True),
        ("M20 20H80V80", "miter", True),
        ("M48 50C48 47 52 47 52 50", "round", False),
        ("M20 50C20 10 80 10 80 50", "round", True),
    ],
)
def test_a_stroke_that_hangs_on_a_cusp_or_a_speck_becomes_a_fill(data, join, stays):
    drawing = drawing_of(f'<path d="{data}" fill="none" stroke="red" stroke-width="8" stroke-linejoin="{join}"/>')
    assert drawing.paints["stroke"].any() == stays != drawing.paints["fill"].any()


def test_a_translucent_shape_hides_nothing():
    assert drawing_of('<circle r="9"/><circle r="30" fill-opacity=".99"/>').geometry.shapes == 2


@pytest.mark.parametrize(
    "body", ["", '<path d="M5 5H50"/>', '<circle cx="-50" r="9"/>', '<path d="M5 5h0" stroke="red"/>']
)
def test_no_ink_is_blank(body):
    with pytest.raises(Rejected) as caught:
        drawing_of(body)
    assert caught.value.reason == Reason.BLANK


def test_a_drawing_survives_its_bytes():
    drawing = drawing_of('<rect width="9" height="5" rx="2" fill="red"/><path d="M9 9 30 40" stroke="blue"/>')
    assert write_svg(Drawing.from_bytes(drawing.to_bytes()), on_page=True) == write_svg(drawing, on_page=True)
    with pytest.raises(ValueError, match="format 9 is not known"):
        Drawing.from_bytes(b"\x09" + drawing.to_bytes()[1:])
