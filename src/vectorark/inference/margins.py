"""Leave out the empty margins of a large page, so that its art is fitted in as much detail as if it were alone."""

from typing import NamedTuple

import cv2
import numpy as np

from vectorark.kernels import Array
from vectorark.recover.candidate import Candidate, moved, on_paper
from vectorark.recover.picture import FULL_SIDE
from vectorark.svg import affine
from vectorark.svg.drawing import FRAME, Page
from vectorark.tracing.rim import commonest_on_rim

PLAIN = 2  # levels that an empty margin may vary by
KEPT = 32  # pixels of margin
WORTH = 0.5  # the art must take less than this share of the page


class Art(NamedTuple):
    rgba: Array
    corner: tuple[int, int]  # where it lies on the page
    page_size: tuple[int, int]
    paper: Array  # the margins' colour


def art_of(rgba: Array) -> Art:
    size, paper = (rgba.shape[1], rgba.shape[0]), commonest_on_rim(rgba).astype(float)
    if max(size) > FULL_SIDE and (paper[3] == 0 or rgba[..., 3].min() == 255):
        x, y, width, height = cv2.boundingRect(cv2.bitwise_not(cv2.inRange(rgba, paper - PLAIN, paper + PLAIN)))
        left, top = max(x - KEPT, 0), max(y - KEPT, 0)
        part = rgba[top : y + height + KEPT, left : x + width + KEPT]
        if width and part.size < WORTH * rgba.size and np.abs(commonest_on_rim(part) - paper).max() <= PLAIN:
            return Art(part, (left, top), size, paper)
    return Art(rgba, (0, 0), size, paper)


def with_margins(candidate: Candidate, art: Art) -> Candidate:
    """A candidate for the art, on the whole page. Its frame keeps its scale."""
    if candidate.page.size == art.page_size:
        return candidate
    polygons, paints, page = candidate
    unit, paper = affine.scale_of(page.from_frame), art.paper
    whole = Page(art.page_size, (0.0, 0.0, *art.page_size), page.from_frame)
    if paper[3] and _starts_with_paper(candidate):  # the larger one replaces it, so no faint edge is left
        paper, paints = paints["fill"][0], paints.copy()
        paints["fill"][0] = 0
    polygons = moved(polygons, affine.translation(art.corner[0] / unit, art.corner[1] / unit))
    return on_paper(Candidate(polygons, paints, whole), paper)


def _starts_with_paper(candidate: Candidate) -> bool:
    polygons, paints, page = candidate
    if not len(paints) or polygons.contour_starts[polygons.shape_starts[1]] != 4:
        return False
    return bool(np.allclose(np.ptp(polygons.vertices[:4, :2], axis=0) * max(page.size) / FRAME, page.size, atol=1))
