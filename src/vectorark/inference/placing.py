"""From a model's frame to the input's page: the outline going in, and a painted candidate coming out."""

import cv2
import numpy as np

from vectorark.kernels import Array
from vectorark.polygon.polygons import Polygons
from vectorark.polygon.reorder import reordered
from vectorark.raster.framing import FramedImage
from vectorark.raster.outline import colour_of, outline_of
from vectorark.raster.params import ViewParams
from vectorark.raster.trace import TraceError
from vectorark.recover.candidate import Candidate, filled, moved, on_paper
from vectorark.recover.page import page_colour
from vectorark.recover.picture import Picture
from vectorark.recover.recovery import recover
from vectorark.rejection import Reason, Rejected
from vectorark.svg import affine


def model_input(framed: FramedImage, view: ViewParams) -> Array:
    """The outline, or the RGB picture for a model that sees colour.

    Raises `Rejected` if there is no outline, for a model would answer an empty one with an invention.
    """
    if view.input == "colour":
        return colour_of(framed.rgb)
    try:
        outline = outline_of(framed.rgb, view)
    except TraceError as error:
        raise Rejected(Reason.CRASHED, f"the model's outline could not be traced: {error}") from error
    if outline.min() == 255:
        raise Rejected(Reason.OUTLINE_MISMATCH, "the picture has no edge that is clear enough to outline for the model")
    return outline


def place(polygons: Polygons, framed: FramedImage, picture: Picture) -> Candidate:
    """Paint a model's shapes from the picture that it was shown, and lay them on the picture's page."""
    polygons, paints = recover(polygons, framed.rgba)
    painted = np.flatnonzero(paints["fill"][:, 3] | paints["stroke"][:, 3])  # the rest must not count towards its size
    polygons, paints = reordered(polygons, painted), paints[painted]
    to_page = affine.scaling(1 / picture.scale)
    matrix = affine.compose(affine.inverse(picture.page.from_frame), to_page, framed.from_frame)
    paints["width"] *= affine.scale_of(matrix)
    colour = page_colour(framed.rgba)
    if not colour[3] and picture.pixels[..., 3].min() == 255:
        colour = page_colour(picture.pixels)  # ink from edge to edge: no gap between the shapes may be transparent
    return on_paper(Candidate(moved(polygons, matrix), paints, picture.page), colour)


def bare_page(picture: Picture) -> Candidate:
    """A picture of one flat colour, which may be translucent or clear."""
    return filled([], np.round(cv2.mean(picture.pixels)), picture.page)
