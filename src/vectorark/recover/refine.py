"""Move a candidate's vertices, roundness, stroke widths and colours to fit the picture, allowing for its blur."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from vectorark.kernels import Array, kernel
from vectorark.polygon.fit.residuals import new_system
from vectorark.polygon.polygons import Polygons
from vectorark.polygon.rounded import to_geometry
from vectorark.recover.candidate import Candidate, moved
from vectorark.recover.picture import FROM_PLANES, TO_PLANES, Picture, blurred, planes_of, to_planes
from vectorark.recover.refinement.evidence import Evidence, median_residuals, owners_of
from vectorark.recover.refinement.snap import snapped
from vectorark.recover.refinement.targets import aim, scaffold_of, settle
from vectorark.svg import affine
from vectorark.svg.drawing import Drawing

# The two sides of a thin line each see the whole of its error, so a full step overshoots. Short and long steps by
# turns damp that and still move corners, which blur makes slow.
GAINS = (0.6, 1.2)
MOST_ROUNDS = 10
WORTH = 0.97  # two rounds must bring the error below this share
SNAP_ROUNDS = 2
LOSS = 3  # levels; a lossy format moves a flat colour this far, so a channel this near its end is taken to be there
SNAP_SLACK = 1.5  # snapping is undone if it leaves this many times the least error, and more than there was at first


class State(NamedTuple):
    """A drawing in the picture's pixels, and what is left of the picture after it."""

    polygons: Polygons
    drawing: Drawing
    residual: Array
    error: float


def refine(candidate: Candidate, picture: Picture) -> Candidate:
    if not len(candidate.paints):
        return candidate
    to_pixels = affine.compose(affine.scaling(picture.scale), candidate.page.from_frame)
    target = to_planes(picture.pixels)
    best = state = _state(*_transformed(candidate.polygons, candidate.paints, to_pixels), target, picture)
    errors = [state.error]
    while len(errors) <= MOST_ROUNDS and (len(errors) < 3 or errors[-1] < WORTH * errors[-3]):
        state = _step(state, GAINS[(len(errors) - 1) % 2], False, target, picture)
        errors.append(state.error)
        best = state if state.error < best.error else best
    final = best
    for _ in range(SNAP_ROUNDS):
        final = _step(final, GAINS[0], True, target, picture)
    final = final if final.error <= max(errors[0], SNAP_SLACK * best.error) else best
    polygons, paints = _transformed(final.polygons, final.drawing.paints, affine.inverse(to_pixels))
    if picture.noise:
        for colours in (paints["fill"], paints["stroke"]):
            colours[:, :3] = np.where(colours <= LOSS, 0, np.where(colours >= 255 - LOSS, 255, colours))[:, :3]
    return Candidate(polygons, paints, candidate.page)


def _transformed(polygons: Polygons, paints: Array, similarity: Array) -> tuple[Polygons, Array]:
    paints = paints.copy()
    paints["width"] *= affine.scale_of(similarity)
    return moved(polygons, similarity), paints


def _state(polygons: Polygons, paints: Array, target: Array, picture: Picture) -> State:
    drawing = Drawing(to_geometry(polygons), paints)
    residual = target - planes_of(drawing, picture)
    return State(
        polygons, drawing, residual, float(np.dot(cv2.sumElems(cv2.multiply(residual, residual)), picture.trust))
    )


def _step(state: State, gain: float, snap: bool, target: Array, picture: Picture) -> State:
    height, width = target.shape[:2]
    paints = state.drawing.paints.copy()
    owners, coats = owners_of(state.drawing.geometry, paints, width, height), _coats(paints)
    response = picture.trust / np.sqrt(2 * math.pi * (2 * picture.blurs**2 + 1 / 4))
    pull = cv2.transform(blurred(state.residual, picture), np.diag(picture.trust))
    evidence = Evidence(owners, coats @ TO_PLANES.T, pull, response)
    limits = picture.doubt, 0.7 + 1.1 * picture.blur, picture.size[0] * picture.scale, picture.size[1] * picture.scale
    vertices, starts = _reshaped(state.polygons, paints, evidence, gain, snap, limits)
    _recolour(paints, coats, owners, cv2.transform(state.residual, FROM_PLANES))
    return _state(state.polygons._replace(vertices=vertices, contour_starts=starts), paints, target, picture)


def _coats(paints: Array) -> Array:
    """Premultiplied RGBA of the clear page, then of each shape's fill and stroke."""
    coats = np.vstack([np.zeros(4), np.stack([paints["fill"], paints["stroke"]], axis=1).reshape(-1, 4)])
    coats[:, :3] *= coats[:, 3:] / 255
    return coats


def _recolour(paints: Array, coats: Array, owners: Array, residual: Array) -> None:
    """Coats of one colour change together, so the palette stays small. What is opaque stays so."""
    palette, groups = np.unique(coats, axis=0, return_inverse=True)
    change = median_residuals(owners, residual, groups, len(palette))
    change[palette[:, 3] == 255, 3] = 0
    colours = palette + change
    colours[:, 3] = colours[:, 3].clip(1, 255)
    colours[:, :3] *= 255 / colours[:, 3:]
    colours[palette[:, 3] == 0] = 0
    paints["fill"], paints["stroke"] = colours.round().clip(0, 255)[groups[1:]].reshape(-1, 2, 4).transpose(1, 0, 2)


@kernel
def _reshaped(
    polygons: Polygons, paints: Array, e: Evidence, gain: float, snap: bool, limits: tuple[float, float, float, float]
) -> tuple[Array, Array]:
    """New vertices and contour starts. Stroke widths are changed in place."""
    system, starts = new_system(), np.zeros(len(polygons.contour_starts), np.int64)
    vertices = np.empty((len(polygons.vertices) + len(starts), 3))
    for shape in range(len(paints)):
        half_width, wider, weight = paints[shape].width / 2 if paints[shape].stroke[3] else 0.0, 0.0, 1.0
        for c in range(polygons.shape_starts[shape], polygons.shape_starts[shape + 1]):
            v = polygons.vertices[polygons.contour_starts[c] : polygons.contour_starts[c + 1]]
            if len(v) > 1 + polygons.closed[c]:
                s = scaffold_of(v, polygons.closed[c])
                if len(s.p) > 3:
                    more, sure = aim(s, e, shape, half_width, gain)
                    settle(s, system)
                    v, wider, weight = snapped(s, system, *limits) if snap else s.v, wider + more, weight + sure
            starts[c + 1] = starts[c] + len(v)
            for k in range(len(v)):
                for axis in range(3):
                    vertices[starts[c] + k, axis] = v[k, axis]
        if half_width:
            paints[shape].width = max(2 * half_width + wider / weight, half_width)
    return vertices[: starts[-1]], starts
