"""The candidate that needs no model: restore, segment, choose a palette, stack, and fit each boundary once."""

import numpy as np

from vectorark.kernels import Array
from vectorark.polygon.fit.residuals import new_system
from vectorark.recover.candidate import Candidate, filled, moved, on_paper
from vectorark.recover.picture import NOISY, TO_PLANES, Picture
from vectorark.svg import affine
from vectorark.svg.drawing import FRAME
from vectorark.tracing.bands import with_smooth_bands
from vectorark.tracing.contours import Sheet, fit_loop
from vectorark.tracing.cracks import OTHER, edge_points
from vectorark.tracing.palette import with_palette
from vectorark.tracing.restore import restored
from vectorark.tracing.segment import segment
from vectorark.tracing.stacking import Stack, stacked

DOUBTS = 2.2  # the tolerance of the fit, in the picture's doubts
LOOSEST = 10  # times the tolerance, for the faintest boundaries
FINEST = 0.13  # frame units; a large picture is not followed more closely, apart from its small parts
LETTER_LENGTH, LETTER_WEIGHT = 200, 3.0  # pixels; a contour as short and thin as a small letter's...
CLOSER = 0.5  # ...is smoothed this much less and followed this much more closely, or its ends would turn into spikes
HAIRLINE = 2.0  # pixels; the doubt of a blurred or jagged picture would let so thin a line taper to nothing


def trace(picture: Picture) -> Candidate:
    rgba, zoom = restored(picture)
    regions = with_palette(segment(rgba, picture, zoom), picture, zoom)
    stack = stacked(with_smooth_bands(regions, rgba, picture, zoom))
    drawn = filled(_fit_regions(stack, rgba, picture, zoom), np.zeros(4), picture.page)
    polygons = moved(drawn.polygons, affine.scaling(picture.span / (max(picture.size) * picture.scale)))
    return on_paper(drawn._replace(polygons=polygons), stack.page)


def _fit_regions(stack: Stack, rgba: Array, picture: Picture, zoom: int) -> list[tuple[Array, list[Array]]]:
    """In a frame that is laid over the picture's span."""
    unit = picture.span * zoom / FRAME
    finest = DOUBTS * picture.doubt * zoom**0.6
    blur = picture.blur + 0.3 * (zoom > 1)
    sheet = Sheet(stack.cover, zoom**0.6, blur, max(finest, FINEST * unit), unit, new_system())
    colours, metric = np.vstack([stack.regions.colours, stack.page]), TO_PLANES.T @ (picture.trust[:, None] * TO_PLANES)
    translucent = (colours[:, 3] > 0) & (colours[:, 3] < 254.5)
    lettered = picture.fine and zoom == 1 and not picture.blur
    weak = 20 + 50 * min(picture.noise / NOISY, 3)

    def contour(cracks: Array, region: int, area: float) -> Array:
        points, rank = edge_points(cracks, colours[region], colours, rgba, metric), int(stack.ranks[region])
        thickness = 2 * min(abs(area), stack.regions.areas[region]) / len(cracks)
        tolerance = min(sheet.tolerance, max(0.15 * thickness, finest))
        points[:, 2] = tolerance * np.hypot(1, weak / points[:, 2].clip(weak / LOOSEST))
        points[:, 2] = points[:, 2].clip(max=max(0.3 * thickness, 1.5 * tolerance))
        own = sheet
        if lettered and len(cracks) < LETTER_LENGTH and thickness < LETTER_WEIGHT:
            own, points[:, 2] = sheet._replace(step=CLOSER, tolerance=CLOSER * finest), CLOSER * points[:, 2]
        elif picture.fine and picture.blur and thickness < HAIRLINE * zoom:
            points[:, 2] *= CLOSER
        if translucent[region]:  # both sides draw such an edge, and any gap between them shows
            points[translucent[cracks[:, OTHER]], 2] = finest
        return fit_loop(points, stack.hides[cracks[:, OTHER]] > rank, rank, area < 0, own)

    return stack.shapes(contour)
