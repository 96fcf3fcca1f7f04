import zipfile
from importlib.resources import files
from itertools import combinations

import lucide
import numpy as np
import pyarrow as pa
import pytest
from picosvg.svg import SVG

from vectorark.pipeline.fingerprint import fingerprint
from vectorark.pipeline.near import FINGERPRINT_BYTES, as_array, near_pairs
from vectorark.svg.normalise import normalise

PAGE = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="-50 -50 200 200">{}</svg>'
SCENE = (
    '<path d="M10 40H90V90H10z" fill="#a00"/><circle cx="35" cy="35" r="22" fill="#0a0" fill-opacity=".5"/>'
    '<path d="M50 80Q60 20 85 15" fill="none" stroke="#00a" stroke-width="6" stroke-linecap="round"/>'
)

# Takedown lists and checkpoints hold fingerprints. If this changes, they no longer catch anything.
GOLDEN = """
0b121e102c284d1a2d2d3727120c0d120a212018203d451d0d2b1f05132a2a130000000101010000
0002050100050d05040c06000a0f1005011305000004130c160e0300061300000000131c14020000
0d16000000001b1e09000408111807000006221701000a10110c0c0505101d0f00000a1011090001
010c1a0900000a101109000000111a0300000a10110900000014170000000a100f08000000060500
0000090e030100000000000000000102000002090a03000000060b0100051311101307000b181703
000c050000030c0814110700000400000000050f0e0100000719161616161a1518161506000c0901
0107140b010101000003111413130d05000000000000000506040802000000000000000000040700
00000000000000000008090000000000030b0c0b0c10100c0b0c0b03030e0f0f0f0f0f0f0f0f0e03
"""


def print_of(content):
    return fingerprint(normalise((content if content.startswith("<svg") else PAGE.format(content)).encode()))


def test_the_fingerprint_is_frozen():
    assert print_of(SCENE) == bytes.fromhex(GOLDEN)


def test_a_square_has_the_lengths_that_geometry_gives():
    """Its sides lie 4 units inside the frame and are 120 long; the grid's points are 128/11 apart."""
    fine = np.frombuffer(print_of('<path d="M0 0h9v9H0z"/>'), np.uint8)[32:].reshape(2, 12, 12)
    lengths, step = (fine / 12 + 2) ** 2 - 4, 128 / 11
    expected = [step * (1 - 4 / step), 4, *[0] * 8, 4, step * (1 - 4 / step)]
    assert lengths[0, 5] == pytest.approx(expected, abs=0.9)
    assert lengths[1, :, 5] == pytest.approx(expected, abs=1.5)


@pytest.mark.parametrize(
    "copy",
    [
        SCENE.replace("#a00", "#fff").replace("#0a0", "#000").replace("#00a", "#001"),
        SCENE.replace(
            '<path d="M10 40H90V90H10z"', '<path d="M10 40H60V90H10z" fill="#a00"/><path d="M50 40H90V90H50z"'
        ),
        SVG.fromstring(PAGE.format(SCENE)).topicosvg(ndigits=1).tostring(),
        f'<g transform="translate(31 -17) scale(.4)">{SCENE}</g>',
        f'<g transform="rotate(.5)">{SCENE}</g>',
        SCENE.replace('cx="35"', 'cx="35.7"'),
    ],
    ids=["recoloured", "split", "exported", "resized", "turned", "moved"],
)
def test_a_changed_copy_is_near(copy):
    assert near_pairs([print_of(copy)], [print_of(SCENE)]).tolist() == [[0, 0]]


@pytest.mark.parametrize("family", ["file-{}", "calendar-{}", "circle-{}", "square-{}", "user-{}", "folder-{}"])
def test_the_icons_of_a_family_are_not(family):
    with zipfile.ZipFile(str(files(lucide) / "lucide.zip")) as icons:
        names = [family.format(mark) for mark in ("plus", "minus", "x", "check")]
        prints = [fingerprint(normalise(icons.read(f"{name}.svg"))) for name in names]
    assert [pair for pair in combinations(range(4), 2) if list(pair) in near_pairs(prints, prints).tolist()] == []


def test_lists_and_columns_give_one_array():
    prints = [bytes([value]).ljust(FINGERPRINT_BYTES, b"\0") for value in range(3)]
    for form in (prints, np.array(prints), pa.array([None, *prints])[1:], pa.chunked_array([prints[:1], prints[1:]])):
        assert as_array(form).tolist() == [list(one) for one in prints]
    assert near_pairs([], prints).shape == (0, 2)
    with pytest.raises(ValueError, match="no fingerprint"):
        as_array(pa.array([None, *prints]))
