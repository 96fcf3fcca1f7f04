import numpy as np
import pytest

from vectorark.evaluation.inputs import Asked, case_row
from vectorark.metrics.fidelity import mse
from vectorark.metrics.protocols import OURS, PROTOCOLS
from vectorark.metrics.rasters import letterboxed
from vectorark.raster.png import decode_png
from vectorark.rejection import Rejected

DISC = '<circle cx="12" cy="12" r="9"/>'
MASKED = '<mask id="m"><path d="M0 0h24v24H0z" fill="#fff"/><path d="M0 0h12v24H0z"/></mask><g mask="url(#m)">'


def error(page, body, kind, protocol=OURS):
    case = case_row(Asked(f'<svg xmlns="http://www.w3.org/2000/svg" {page}>{body}</svg>'.encode(), kind, 0), protocol)
    image = np.pad(decode_png(case.image), ((0, 0), (0, 0), (0, 1)), constant_values=255)
    return mse(letterboxed(image, protocol), decode_png(case.reference))


@pytest.mark.parametrize(
    ("page", "body"),
    [
        ('viewBox="0 0 24 24" width="90" height="40"', DISC),
        ('viewBox="0 0 24 12"', DISC),
        ('viewBox="0 0 24 12" style="background: rgb(0 128 128 / 50%)"', DISC),
        ('viewBox="0 0 24 12" preserveAspectRatio="none"', DISC),
        ('viewBox="0 0 24 24"', f"<style>svg {{--ink: teal}} circle {{fill: var(--ink)}}</style>{DISC}"),
    ],
)
def test_another_renderer_is_given_the_references_page_and_styles(page, body):
    assert error(page, body, "cairo") < 1e-4


def test_a_picture_that_cairosvg_gets_wrong_is_no_input():
    with pytest.raises(Rejected, match="another picture"):
        error('viewBox="0 0 24 24"', f"{MASKED}{DISC}</g>", "cairo")


@pytest.mark.parametrize("kind", ["damaged", "cairo", "warped"])
def test_under_a_published_protocol_an_input_shows_what_its_renderer_draws(kind):
    assert error('viewBox="0 0 24 24" width="90" height="40"', DISC, kind, PROTOCOLS["sarena"]) < 0.02
