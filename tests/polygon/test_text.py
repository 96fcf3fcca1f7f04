import random
import re

import numpy as np
import pytest

from vectorark.polygon.polygons import Polygons
from vectorark.polygon.rounded import count_primitives, to_geometry, write_rounded
from vectorark.polygon.text import count_tokens, parse_polygons, write_polygons
from vectorark.svg.drawing import PAINT

TEXT = "4,4,-1 124,4,10.5 124,124,-1;~0.25,-3,-1 9,9,-1\n~64,64,-1"


def test_the_arrays_of_a_text():
    polygons = parse_polygons(TEXT)
    assert polygons.vertices[[1, 3]].tolist() == [[124, 4, 10.5], [0.25, -3, -1]]
    assert polygons.contour_starts.tolist() == [0, 3, 5, 6]
    assert polygons.closed.tolist() == [True, False, False]
    assert polygons.shape_starts.tolist() == [0, 2, 3]
    assert write_polygons(polygons) == TEXT


def test_numbers_are_written_as_python_would():
    values = np.random.default_rng(0).integers(-20_000, 20_000, (500, 3)) / 100
    text = write_polygons(Polygons(values, np.array([0, 500]), np.array([True]), np.array([0, 1])))
    assert re.split("[ ,]", text) == [f"{value:g}" for value in values.ravel()]


def test_a_text_saved_on_windows_reads_the_same():
    assert write_polygons(parse_polygons("\ufeff" + TEXT.replace("\n", "\r\n") + "\r\n")) == TEXT


@pytest.mark.parametrize(
    "text",
    [
        "",
        "1,2",
        "1,2,3,4",
        "1,2,3  4,5,6",
        "1,2,3;",
        "1,2,-2",
        "1,2,-1.5",
        "1e3,2,3",
        "~~1,2,3",
        "1,2,3 ~4,5,6",
        "\u0661,2,3",
    ],
)
def test_bad_grammar_is_refused(text):
    with pytest.raises(ValueError, match="not polygon text"):
        parse_polygons(text)


def test_the_message_names_the_line():
    with pytest.raises(ValueError, match=r"line 2.*oops"):
        parse_polygons("1,2,3\n4,5,6 oops")


def test_roundness_with_no_room_is_shared_out():
    assert parse_polygons("0,0,30 10,0,10 10,90,-1 0,90,-1").vertices[:, 2].tolist() == [7.5, 2.5, -1, -1]
    assert parse_polygons("~0,0,3 10,0,2 10,10,3").vertices[:, 2].tolist() == [-1, 2, -1]


def naive_parse(text):
    vertices = []
    for contour in re.split("[;\n]", text.strip()):
        for vertex in contour.removeprefix("~").split(" "):
            x, y, d = vertex.split(",")
            if not all(re.fullmatch(r"-?\d{1,6}(\.\d+)?", n) for n in (x, y, d)) or (d[0] == "-" and d != "-1"):
                raise ValueError(vertex)
            vertices.append([float(x), float(y), float(d)])
    return vertices


def test_fuzzed_text_is_read_right_or_refused():
    rng, accepted = random.Random(0), 0
    for _ in range(20_000):
        characters = list(TEXT)
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(characters))
            characters[at : at + rng.randint(0, 2)] = rng.choices("0123456789,.- ;\n~e", k=rng.randint(0, 2))
        text = "".join(characters)
        try:
            expected = naive_parse(text)
        except ValueError:
            with pytest.raises(ValueError, match="not polygon text"):
                parse_polygons(text)
            continue
        assert parse_polygons(text, mend=False).vertices.tolist() == expected
        polygons, accepted = parse_polygons(text), accepted + 1
        assert np.isfinite(to_geometry(polygons).segments).all()
        assert count_primitives(polygons) >= len(polygons.closed)
        assert "nan" not in write_rounded(polygons, np.zeros(len(polygons.shape_starts) - 1, PAINT))
    assert accepted > 1000


def test_a_token_is_a_digit_or_a_run_of_punctuation():
    assert count_tokens("12.5,4,-1 7") == len(["1", "2", ".", "5", ",", "4", ",-", "1", " ", "7"])
