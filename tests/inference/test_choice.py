import cv2
import numpy as np
import pytest

from vectorark.inference.choice import best_of, costs, pixel_error
from vectorark.inference.options import DEFAULT_RULE, RULES
from vectorark.polygon.text import parse_polygons
from vectorark.recover.candidate import Candidate
from vectorark.recover.picture import examine
from vectorark.svg.drawing import PAINT
from vectorark.svg.reference import render_svg
from vectorark.tables.errors import BuildError

DISC = "4,4,20 44,4,20 44,44,20 4,44,20"
SQUARE = DISC.replace(",20", ",-1")


def white_disc(blur=0):
    """At one end of a long, transparent page: lost on white, and in a crop to the middle."""
    svg = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 128 128"><circle cx="24" cy="24" r="20" fill="#fff"/>'
    rgba = render_svg(f"{svg}</svg>".encode(), 256)[:96].copy()
    return examine(cv2.GaussianBlur(rgba, (0, 0), blur) if blur else rgba)


def candidates(picture, *texts):
    white = (255, 255, 255, 255), (0, 0, 0, 0), 0, 0, 0, 4
    return [
        Candidate(parse_polygons(text), np.array([white] * (text.count("\n") + 1), PAINT), picture.page)
        for text in texts
    ]


@pytest.mark.parametrize("rule", RULES)
def test_every_rule_finds_the_right_drawing(rule):
    picture = white_disc()
    assert best_of(candidates(picture, SQUARE, DISC), picture, RULES[rule], "facebook/dinov2-small") == 1


def test_by_default_the_smaller_of_two_like_drawings_wins_and_then_the_first():
    picture = white_disc()
    padded = f"{DISC}\n20,20,-1 30,20,-1 30,30,-1"
    assert best_of(candidates(picture, padded, DISC, DISC), picture, RULES[DEFAULT_RULE], "facebook/dinov2-small") == 1


def test_size_never_elects_an_empty_page_over_a_poster_of_a_photograph():
    errors, sizes = np.array([0.06, 0.011, 0.01]), np.array([4, 3000, 5000])
    assert costs(np.ones(3), errors, sizes, RULES[DEFAULT_RULE]).argmin() == 1


def test_the_papers_rule_heeds_similarity_alone():
    assert costs(np.array([0.99, 0.991]), np.array([0, 0.1]), np.array([4, 900]), RULES["dino"]).argmin() == 1


def test_the_inputs_blur_is_not_held_against_a_candidate():
    picture = white_disc(blur=1.2)
    [disc] = candidates(picture, DISC)
    assert pixel_error(disc, picture) < pixel_error(disc, picture._replace(blur=0, colour_blur=0)) / 10


def test_dino_is_needed_only_where_it_has_a_say(tmp_path):
    picture = white_disc()
    assert best_of(candidates(picture, DISC), picture, RULES["dino"], str(tmp_path)) == 0
    assert best_of(candidates(picture, SQUARE, DISC), picture, RULES["pixels"], str(tmp_path)) == 1
    with pytest.raises(BuildError, match="cannot be loaded"):
        best_of(candidates(picture, SQUARE, DISC), picture, RULES["dino"], str(tmp_path))
