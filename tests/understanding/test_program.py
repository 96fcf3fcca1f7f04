import pytest

from vectorark.model.readable.page import page
from vectorark.model.readable.shapes_data import parse_query
from vectorark.tables.errors import BuildError
from vectorark.understanding.program import answer, board_of

BOARD = {(0, 0): ("red", "square"), (2, 0): ("green", "circle"), (1, 1): ("blue", "triangle")}


def test_shapes_are_read_however_they_are_written():
    elements = [
        '<rect width="128" height="128" fill="#fff"/>',
        '<circle cx="21" cy="21" r="20" fill="#fdd"/>',
        '<path d="M0 0h20v20h-20z" transform="translate(11 11)" fill="#e21"/>',
        '<g fill="lime"><circle cx="106" cy="21" r="9"/></g>',
        '<polygon points="64,50 78,78 50,78" fill="#00f"/>',
        '<path d="M10 100h20" fill="red"/>',
    ]
    assert board_of(page(elements)) == BOARD


@pytest.mark.parametrize(
    ("query", "truth"),
    [
        ("(is red square)", True),
        ("(is red green)", False),
        ("(is green (right_of red))", False),
        ("(is green (right_of (right_of red)))", True),
        ("(is triangle (below (left_of circle)))", True),
        ("(is square (above (left_of blue)))", True),
        ("(is red (right_of (left_of red)))", False),
    ],
)
def test_a_relation_is_one_step_inside_the_grid(query, truth):
    assert answer(parse_query(query), BOARD) is truth


@pytest.mark.parametrize("query", ["red", "(is pink red)", "(is red (near red))"])
def test_an_unknown_query_is_refused(query):
    with pytest.raises(BuildError, match="is not a SHAPES"):
        answer(parse_query(query), BOARD)
