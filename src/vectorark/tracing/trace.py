"""The candidate that needs no model: restore, segment, choose a palette, stack, and fit each boundary once."""

from collections import defaultdict

import numpy as np

from vectorark.kernels import Array
from vectorark.polygon.fit.residuals import new_system
from vectorark.polygon.polygons import SHARP, Polygons
from vectorark.recover.candidate import Candidate
from vectorark.recover.picture import NOISY, TO_PLANES, Picture
from vectorark.svg.drawing import FRAME, PAINT
from vectorark.tracing.contours import Sheet, fit_loop
from vectorark.tracing.cracks import OTHER, edge_points, find_loops, lowest_within
from vectorark.tracing.palette import with_palette
from vectorark.tracing.restore import restored
from vectorark.tracing.segment import Regions, segment
from vectorark.tracing.stacking import PAGE, page_colour, ranks_of

DOUBTS = 2.2  # the tolerance of the fit, in the picture's doubts
LOOSEST = 10  # times the tolerance, for the faintest boundaries
FINEST = 0.13  # frame units; a large picture is not followed more closely, apart from its small parts


def trace(picture: Picture) -> Candidate:
    rgba, zoom = restored(picture)
    regions = with_palette(segment(rgba, picture, zoom), picture, zoom)
    page = page_colour(regions)
    shapes = _fit_regions(regions, page, rgba, picture, zoom)
    if page[3]:
        right, bottom = np.array(picture.size) * FRAME / max(picture.size)
        corners = [(0, 0, SHARP), (right, 0, SHARP), (right, bottom, SHARP), (0, bottom, SHARP)]
        shapes.insert(0, (page, [np.array(corners)]))
    contours = [contour for _, shape in shapes for contour in shape]
    polygons = Polygons(
        np.concatenate([np.empty((0, 3)), *contours]),
        np.cumsum([0, *map(len, contours)]),
        np.ones(len(contours), bool),
        np.cumsum([0, *(len(shape) for _, shape in shapes)]),
    )
    paints, colours = np.zeros(len(shapes), PAINT), np.array([colour for colour, _ in shapes]).reshape(-1, 4)
    colours[:, :3] *= 255 / colours[:, 3:]
    paints["fill"], paints["miter_limit"] = colours.round().clip(0, 255), 4.0
    return Candidate(polygons, paints, picture.page)


def _fit_regions(
    regions: Regions, page: Array, rgba: Array, picture: Picture, zoom: int
) -> list[tuple[Array, list[Array]]]:
    """Each painted region's colour and contours, from the bottom up."""
    loops = find_loops(regions.labels)
    ranks = ranks_of(regions, loops, page)
    hides = np.where(regions.colours[:, 3] > 254.5, ranks, PAGE)
    unit = max(picture.size) * picture.scale * zoom / FRAME
    finest = DOUBTS * picture.doubt * zoom**0.6
    cover = hides.astype(np.int32)[regions.labels]
    sheet = Sheet(cover, zoom**0.6, picture.blur + 0.3 * (zoom > 1), max(finest, FINEST * unit), unit, new_system())
    colours, metric = np.vstack([regions.colours, page]), TO_PLANES.T @ (picture.trust[:, None] * TO_PLANES)
    weak, hides = 20 + 50 * min(picture.noise / NOISY, 3), np.append(hides, PAGE)
    shapes = defaultdict(list)
    for start, end, region, area in zip(loops.starts, loops.starts[1:], loops.regions, loops.areas, strict=False):
        cracks, rank = loops.cracks[start:end], int(ranks[region])
        if rank == PAGE or (area < 0 and lowest_within(cracks, regions.labels, region, cover) > rank):
            continue
        points = edge_points(cracks, colours[region], colours, rgba, metric)
        thickness = 2 * min(abs(area), regions.areas[region]) / len(cracks)
        tolerance = min(sheet.tolerance, max(0.15 * thickness, finest))
        points[:, 2] = tolerance * np.hypot(1, weak / points[:, 2].clip(weak / LOOSEST))
        points[:, 2] = points[:, 2].clip(max=max(0.3 * thickness, 1.5 * tolerance))
        vertices = fit_loop(points, hides[cracks[:, OTHER]] > rank, rank, area < 0, sheet)
        if len(vertices) > 2:
            shapes[region].append(vertices)
    return [(colours[region], shapes[region]) for region in sorted(shapes, key=ranks.__getitem__)]
