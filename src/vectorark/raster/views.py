"""A training view: a drawing, posed and degraded by a seed, as an outline picture and its target text."""

import random
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import cv2

from vectorark.kernels import Array
from vectorark.polygon.polygonise import Fit, polygonise
from vectorark.polygon.text import count_tokens
from vectorark.raster.background import on_contrasting_page
from vectorark.raster.check import mismatch
from vectorark.raster.noise import jittered
from vectorark.raster.outline import colour_of, outline_of
from vectorark.raster.params import OUTLINE_SIZE, ViewParams
from vectorark.raster.png import encode_png
from vectorark.raster.trace import TraceError
from vectorark.rejection import Reason, Rejected
from vectorark.svg import affine
from vectorark.svg.drawing import FRAME, Drawing
from vectorark.svg.frame import framed
from vectorark.svg.geometry.rasterise import rasterise


class Pose(NamedTuple):
    rotation: float  # degrees, clockwise
    scale: float


class Degradation(NamedTuple):
    resolution: int
    blur: float  # σ, in pixels at that resolution
    noise: float = 0.0  # of the control points, in the frame


UPRIGHT = Pose(0.0, 1.0)
CLEAN = Degradation(OUTLINE_SIZE, 0.0)


@dataclass(frozen=True, eq=False)
class View:
    """The last four fields say what was done, which after a retry is less than the seed asked for."""

    image: bytes  # PNG
    polygons: str
    drawing: Drawing  # as turned and scaled
    seed: int
    rotation: float
    scale: float
    resolution: int
    blur: float


def make_view(
    drawing: Drawing, fit: Fit, seed: int, augment: bool, params: ViewParams, tolerance: float, max_tokens: int
) -> View:
    """One view of a framed drawing, whose polygons are `fit`. Only with `augment` may it be turned or scaled.

    A pose whose target fits badly, is too long or cannot be outlined gives way to the upright one.
    Raises `Rejected` if no upright outline matches the drawing.
    """
    generator = random.Random(seed)
    degradation, pose = _draw_degradation(generator, params), _draw_pose(generator, params)

    def view(drawing: Drawing, polygons: str, pose: Pose) -> View:
        image, used = _matching_image(drawing, degradation, seed, params)
        return View(encode_png(image), polygons, drawing, seed, *pose, used.resolution, used.blur)

    if augment and pose != UPRIGHT:
        with suppress(Rejected):
            moved = posed(drawing, pose)
            polygons = polygonise(moved, tolerance).text
            if count_tokens(polygons) <= max_tokens:
                return view(moved, polygons, pose)
    return view(drawing, fit.text, UPRIGHT)


def posed(drawing: Drawing, pose: Pose) -> Drawing:
    """Rotate a framed drawing, frame it again, then shrink it about the frame's centre."""
    if pose.rotation:
        drawing = framed(drawing.transformed(affine.rotation(pose.rotation)))
    shift = FRAME / 2 * (1 - pose.scale)
    return drawing.transformed(affine.scaling(pose.scale, shift, shift))


def degraded(rgba: Array, blur: float) -> Array:
    """The RGB picture that is traced. OpenCV blurs bytes in fixed point, so every processor gives the same ones."""
    rgb = on_contrasting_page(rgba)
    return cv2.GaussianBlur(rgb, (0, 0), blur) if blur else rgb


def _draw_degradation(generator: random.Random, params: ViewParams) -> Degradation:
    """Only `random()` is called, whose sequence Python keeps from one version to the next."""
    clean, size, blur = (generator.random() for _ in range(3))
    if clean < params.clean_share or params.degradation == "none":
        return CLEAN
    if params.degradation == "noise":
        return CLEAN._replace(noise=params.noise)
    resolution = params.min_resolution + int(size * (params.max_resolution - params.min_resolution + 1))
    return Degradation(resolution, round(params.min_blur + blur * (params.max_blur - params.min_blur), 2))


def _draw_pose(generator: random.Random, params: ViewParams) -> Pose:
    turned, angle, shrunk, size = (generator.random() for _ in range(4))
    rotation = round((2 * angle - 1) * params.max_rotation, 2) if turned < params.rotated_share else 0.0
    scale = round(params.min_scale + size * (1 - params.min_scale), 3) if shrunk < params.scaled_share else 1.0
    return Pose(rotation, scale)


def _matching_image(drawing: Drawing, wanted: Degradation, seed: int, params: ViewParams) -> tuple[Array, Degradation]:
    """Try the wanted degradation, the mildest one, and none. Mild blur can also save a hairline, by widening it."""
    mildest = Degradation(params.max_resolution, params.min_blur) if params.degradation == "blur" else CLEAN
    for degradation in dict.fromkeys([wanted, mildest, CLEAN]):
        shown = jittered(drawing, degradation.noise, seed) if degradation.noise else drawing
        rgba = rasterise(shown, degradation.resolution)
        rgb = degraded(rgba, degradation.blur)
        if params.input == "colour":  # nothing is traced, so nothing can miss
            return colour_of(rgb), degradation
        try:
            outline = outline_of(rgb, params)
        except TraceError as error:
            fault = str(error)
            continue
        missed, stray = mismatch(outline, rgba)
        if max(missed, stray) <= params.max_mismatch:
            return outline, degradation
        fault = f"the outline misses {missed:.1%} of the drawing's edges, and {stray:.1%} of it lies on none"
    raise Rejected(Reason.OUTLINE_MISMATCH, fault)
