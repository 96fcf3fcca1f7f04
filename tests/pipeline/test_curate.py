import hashlib
from collections import Counter

import pytest

from vectorark.pipeline.curate import signature_of, tier_of
from vectorark.pipeline.identity import split_of, view_seed
from vectorark.polygon.polygonise import polygonise
from vectorark.settings import CurateParams
from vectorark.svg.normalise import normalise


def signature(body):
    drawing = normalise(f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 99 99">{body}</svg>'.encode())
    return signature_of(polygonise(drawing).text, drawing.paints)


def test_colour_and_spelling_do_not_tell_drawings_apart():
    assert signature('<rect x="9" y="9" width="40" height="20"/>') == signature('<path d="M85 45H5V5h80z" fill="red"/>')


def test_fill_and_stroke_width_do():
    frame = '<path d="M1 1h97v97H1z" fill="#eee"/>'
    paints = ["", 'stroke="red"', 'stroke="red" fill="none"', 'stroke="red" fill="none" stroke-width="2"']
    assert len({signature(f'{frame}<path d="M20 20h40v40H20z" {paint}/>') for paint in paints}) == len(paints)


@pytest.mark.parametrize(("primitives", "tier"), [(9, "easy"), (10, "medium"), (19, "medium"), (20, "hard")])
def test_a_tier_begins_at_its_threshold(primitives, tier):
    assert tier_of(primitives, CurateParams(medium_from=10, hard_from=20)) == tier


def test_the_splits_never_move():
    prefixes = ["00000000", "0ccccccc", "0ccccccd", "19999999", "1999999a", "ffffffff"]
    assert [split_of(prefix + "0" * 56) for prefix in prefixes] == ["test"] * 2 + ["validation"] * 2 + ["train"] * 2
    counts = Counter(split_of(hashlib.sha256(b"%d" % number).hexdigest()) for number in range(20_000))
    assert counts == pytest.approx({"train": 18_000, "validation": 1000, "test": 1000}, abs=100)


def test_each_drawing_seed_and_view_has_its_own_randomness():
    assert len({view_seed(sha256, seed, view) for sha256 in "ab" for seed in (1, 11) for view in (1, 11)}) == 8
