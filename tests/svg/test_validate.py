import pytest

from vectorark.svg.validate import validate_normal_form

ROOT = '<svg xmlns="http://www.w3.org/2000/svg" width="128" height="128" viewBox="0 0 128 128">'


def document(data, paint='fill="#000000"'):
    return f'{ROOT}\n<path d="{data}" {paint}/>\n</svg>\n'


def test_the_normal_form_passes():
    assert validate_normal_form(document("M4 4L124 4L124 124Z"), in_frame=True) == []


@pytest.mark.parametrize(
    ("svg", "problem"),
    [
        ("", "root"),
        (f"{ROOT}\n</svg>", "no path"),
        (document("M4 4h120v120z"), "line 2: not a plain path"),
        (document("M4 4L124 4L124 124Z", 'fill="red"'), "not a plain path"),
        (document("M4 4L124 4L124 124Z", 'fill="none"'), "not a plain path"),
        (document("M4 4L124 124L124 4Z"), "clockwise"),
        (document("M4 4L124 4L124 124ZM90 20L110 20L110 40Z"), "clockwise"),
        (document("M4 4L124 4L124 124"), "open contour"),
        (document("M4 4L100 4L100 100Z"), "not centred"),
    ],
)
def test_each_rule_is_named(svg, problem):
    (found,) = validate_normal_form(svg, in_frame=True)
    assert problem in found
