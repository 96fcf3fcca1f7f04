import pytest

from vectorark.polygon.validate import validate_polygons


def test_a_canonical_text_passes():
    assert validate_polygons("4,4,60 124,4,60 124,124,60 4,124,60;~9,9,-1 20,9.5,-1\n~64,64,-1\n") == []


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("1,2", "not polygon text"),
        ("~1.50,2,-1", "needless zeros"),
        ("~1.505,2,-1", "two decimals"),
        ("9,9,-1 0,0,-1 9,0,-1", "top vertex"),
        ("~9,9,-1;~0,0,-1", "order"),
        ("~0,0,1 9,9,-1", "round end"),
        ("0,0,0 9,0,-1 9,9,-1", "written with 0"),
        ("~0,0,-1 0,0,-1", "repeated"),
        ("~0,0,-1 1,1,-1 9,9,-1", "straight line"),
        ("0,0,5 9,0,5 9,9,-1 0,9,-1", "too short"),
        ("~0,0,-1 9,0,1 0,3,-1", "120°"),
    ],
)
def test_each_rule_is_named(text, problem):
    (found,) = validate_polygons(text)
    assert problem in found
