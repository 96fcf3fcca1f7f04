"""A row's reference picture, and the pictures of it that the systems are given."""

import io
from typing import NamedTuple

import cv2
import numpy as np
from PIL import Image

from vectorark.evaluation.cairo import CAIRO, by_cairo
from vectorark.kernels import Array
from vectorark.metrics.elements import Elements
from vectorark.metrics.protocols import OURS, Protocol
from vectorark.metrics.rasters import drawn, letterboxed
from vectorark.raster.images import read_image
from vectorark.raster.png import encode_png

REAL = "real"  # the input of a benchmark of images
DAMAGED_SIZE, DAMAGED_BLUR, DAMAGED_QUALITY = 256, 1.0, 70
WARP_KNOTS = 6  # across the page
WARP_SHIFT = 0.005  # σ at a knot, in the page's side
WARP_TINT = 6  # σ at a knot, in levels of 255
WARP_BLUR = 0.7


class Asked(NamedTuple):
    content: bytes
    kind: str
    seed: int


class Case(NamedTuple):
    reference: bytes  # PNG
    image: bytes
    segments: int  # the artist's


def case_row(row: Asked, protocol: Protocol) -> Case:
    if row.kind == REAL:
        return Case(encode_png(letterboxed(read_image(row.content), protocol)), row.content, 0)
    reference = encode_png(drawn(row.content, protocol))
    image = (
        reference if row.kind == "clean" else encode_png(input_of(row.content, row.kind, row.seed, protocol.renderer))
    )
    return Case(reference, image, Elements(row.content).segments())


def input_of(svg: bytes, kind: str, seed: int = 0, renderer: str = OURS.renderer) -> Array:
    """`renderer` is the reference's. The two differ on whole shapes in some files, and no system could undo that."""
    picture = drawn(svg, OURS._replace(renderer=renderer, size=DAMAGED_SIZE if kind == "damaged" else OURS.size))
    if kind == "cairo" and renderer != CAIRO.renderer:
        return by_cairo(svg, picture)
    return damaged(picture) if kind == "damaged" else warped(picture, seed) if kind == "warped" else picture


def damaged(rgb: Array) -> Array:
    jpeg = io.BytesIO()
    Image.fromarray(cv2.GaussianBlur(rgb, (0, 0), DAMAGED_BLUR)).save(jpeg, "JPEG", quality=DAMAGED_QUALITY)
    return np.array(Image.open(jpeg))


def warped(rgb: Array, seed: int) -> Array:
    """As a text-to-image model draws: lines that waver, soft edges, and colour that drifts across a flat area."""
    rng, size = np.random.default_rng(seed), len(rgb)

    def field(channels: int, sigma: float) -> Array:
        knots = rng.normal(0, sigma, (WARP_KNOTS, WARP_KNOTS, channels)).astype(np.float32)
        return cv2.resize(knots, (size, size), interpolation=cv2.INTER_CUBIC)

    places = np.dstack(np.meshgrid(*[np.arange(size, dtype=np.float32)] * 2)) + field(2, WARP_SHIFT * size)
    moved = cv2.remap(rgb, places[..., 0], places[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return (cv2.GaussianBlur(moved, (0, 0), WARP_BLUR) + field(3, WARP_TINT)).round().clip(0, 255).astype(np.uint8)
