import pytest

from vectorark.raster.check import mismatch

DISC = '<circle cx="50" cy="50" r="30"/>'
EYE = '<circle cx="110" cy="110" r="3"/>'
FRAME = '<rect x=".3" y=".3" width="127.4" height="127.4"/>'


@pytest.fixture
def outlined(picture):
    """resvg's own outline of some shapes."""
    return lambda body: picture(f'<g fill="none" stroke="black" stroke-width=".57">{body}</g>', 448)[..., 0]


@pytest.mark.parametrize("size", [224, 448])
@pytest.mark.parametrize("colour", ["black", "white", "#00000030"])
def test_a_true_outline_matches(render, outlined, colour, size):
    assert mismatch(outlined(DISC + EYE), render(f'<g fill="{colour}">{DISC}{EYE}</g>', size)) == (0, 0)


@pytest.mark.parametrize("colour", ["black", "white"])
def test_a_missing_shape_counts_by_its_length(render, outlined, colour):
    missed, stray = mismatch(outlined(DISC), render(f'{DISC}<g fill="{colour}">{EYE}</g>', 280))
    assert (missed, stray) == (pytest.approx(3 / 33, abs=0.02), 0)


@pytest.mark.parametrize("extra", [FRAME, '<circle cx="50" cy="50" r="32"/>'], ids=["page frame", "halo"])
def test_lines_that_are_not_in_the_drawing_stray(render, outlined, extra):
    missed, stray = mismatch(outlined(DISC + extra), render(DISC, 280))
    assert missed == 0
    assert stray > 0.4


def test_a_shifted_outline_fails_both_ways(render, outlined):
    assert min(mismatch(outlined(f'<g transform="translate(1.2)">{DISC}</g>'), render(DISC, 448))) > 0.1


def test_a_blank_outline_never_matches(render, outlined):
    assert mismatch(outlined(""), render(f'<g opacity=".02">{DISC}</g>', 224)).missed == 1


def test_a_seam_is_no_edge_but_a_hairline_is(render, outlined):
    square = '<path d="M8 8H120V120H8Z"/>'
    seam = '<path d="M8 8H120V120Z"/><path d="M8 8V120H120Z"/>'
    hairline = square + '<path d="M8 8L120 120" stroke="white" stroke-width=".3"/>'
    assert mismatch(outlined(square), render(seam, 448)).missed < 0.01
    assert mismatch(outlined(square), render(hairline, 448)).missed > 0.2
