"""One answer to a picture: painted rounded polygons, placed on its page."""

from typing import NamedTuple

import numpy as np

from vectorark.kernels import Array
from vectorark.polygon.polygons import SHARP, D, Polygons
from vectorark.polygon.rounded import to_geometry
from vectorark.svg import affine
from vectorark.svg.drawing import FRAME, PAINT, Drawing, Page


class Candidate(NamedTuple):
    polygons: Polygons  # in frame units; there may be no shape at all
    paints: Array  # (shapes,) PAINT
    page: Page  # its units are the input's pixels

    def drawing(self) -> Drawing:
        return Drawing(to_geometry(self.polygons), self.paints, self.page)


def page_of(size: tuple[int, int]) -> Page:
    """A picture's page, with its longer side across the frame."""
    return Page(size, (0.0, 0.0, *size), affine.scaling(max(size) / FRAME))


def moved(polygons: Polygons, similarity: Array) -> Polygons:
    vertices = polygons.vertices.copy()
    vertices[:, :D] = vertices[:, :1] * similarity[:2, 0] + vertices[:, 1:2] * similarity[:2, 1] + similarity[:2, 2]
    vertices[:, D] = np.where(vertices[:, D] > 0, vertices[:, D] * affine.scale_of(similarity), SHARP)
    return polygons._replace(vertices=vertices)


def filled(shapes: list[tuple[Array, list[Array]]], paper: Array, page: Page) -> Candidate:
    """From each shape's premultiplied colour and closed contours."""
    contours = [contour for _, shape in shapes for contour in shape]
    polygons = Polygons(
        np.concatenate([np.empty((0, 3)), *contours]),
        np.cumsum([0, *map(len, contours)]),
        np.ones(len(contours), bool),
        np.cumsum([0, *(len(shape) for _, shape in shapes)]),
    )
    return on_paper(Candidate(polygons, _fills([colour for colour, _ in shapes]), page), paper)


def on_paper(candidate: Candidate, colour: Array) -> Candidate:
    """Put a rectangle of the page's premultiplied colour under the shapes, unless it is clear."""
    if not colour[3]:
        return candidate
    polygons, paints, page = candidate
    width, height = np.array(page.size) / affine.scale_of(page.from_frame)
    corners = [(0, 0, SHARP), (width, 0, SHARP), (width, height, SHARP), (0, height, SHARP)]
    polygons = Polygons(
        np.concatenate([corners, polygons.vertices]),
        np.append(0, polygons.contour_starts + len(corners)),
        np.append(True, polygons.closed),
        np.append(0, polygons.shape_starts + 1),
    )
    return Candidate(polygons, np.append(_fills([colour]), paints), page)


def _fills(premultiplied: list[Array]) -> Array:
    paints, colours = np.zeros(len(premultiplied), PAINT), np.array(premultiplied, float).reshape(-1, 4)
    colours[:, :3] *= 255 / colours[:, 3:]
    paints["fill"], paints["miter_limit"] = colours.round().clip(0, 255), 4.0
    return paints
