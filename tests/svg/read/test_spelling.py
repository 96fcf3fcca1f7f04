import pytest

from vectorark.rejection import Reason, Rejected
from vectorark.svg.read.declarations import parse_block, parse_style
from vectorark.svg.read.lengths import parse_quantities
from vectorark.svg.read.spelling import spell


@pytest.mark.parametrize(
    ("name", "value", "spelling"),
    [
        ("fill", "#0A0", "#0A0"),
        ("fill", "RED", "#ff0000ff"),
        ("fill", "rgb(0 0 255 / 20%)", "#0000ff33"),
        ("fill", "light-dark(rgb(1, 2, 3), black)", "#010203ff"),
        ("fill", "color-mix(in srgb, red 20%, blue)", "#3300ccff"),
        ("fill", "#cd853f icc-color(acme, 0.1, 0.4)", "#cd853fff"),
        ("fill", "ff0000", None),
        ("fill", "initial", "black"),
        ("fill", "unset", "inherit"),
        ("opacity", "unset", "1"),
        ("opacity", "calc(1 - 3 / 4)", "0.25"),
        ("stroke-width", "calc((1in - 6px) / -3 * -1)", "30.0px"),
        ("stroke-width", "clamp(2px, max(9px, 1pc), 12px)", "12.0px"),
        ("stroke-width", "2REM", "32.0"),
        ("stroke-width", "-1", None),
        ("stroke-dasharray", "4 -2", None),
        ("stroke-dasharray", "4,2,", None),
        ("clip-path", "url(#a b)", None),
        ("transform", "rotate(calc(1turn / 8))", "rotate(45.0deg)"),
    ],
)
def test_a_value_is_spelled_plainly_or_found_invalid(name, value, spelling):
    assert spell(name, value) == spelling


@pytest.mark.parametrize("value", ["calc(1px / 0)", "calc(1px * 2px)", "calc(50% + 1px)", "calc(sin(1))", "calc("])
def test_arithmetic_that_is_not_done_rejects_the_row(value):
    with pytest.raises(Rejected) as rejection:
        spell("stroke-width", value)
    assert rejection.value.reason is Reason.UNSUPPORTED_STYLE


def test_units_stay_with_their_numbers():
    assert parse_quantities("50% 1em,2e1MM-.5") == ((50, "%"), (1, "em"), (20, "mm"), (-0.5, ""))


@pytest.mark.parametrize(
    "style",
    [
        "fill:#f00;stroke:rgb(1, 2, 3); stroke-width: 2.5px;",
        "marker:url(#a);--x-1:50%;font:bold 12px serif",
        "-inkscape-stroke:none;background:red",
    ],
)
def test_a_plain_style_is_split_as_the_tokeniser_splits_it(style):
    assert list(parse_style(style)) == list(parse_block(style))
