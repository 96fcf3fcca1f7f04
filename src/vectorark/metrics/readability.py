"""How readable an SVG is: the order of its elements (SPI), their simplicity (ESS) and how many are needed (RQ)."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from vectorark.kernels import Array
from vectorark.metrics.elements import Elements
from vectorark.metrics.layers import Box, Layer, exposures, ink_box, white_page
from vectorark.svg.geometry.rasterise import over
from vectorark.svg.read.encoding import as_file

SIZE = 256
LITERAL_SIZE = 128  # the pixels of the literal forms are those of their paper
COMPLEXITY = {"rect": 1, "circle": 1, "ellipse": 1, "line": 1, "polygon": 2, "polyline": 2}
PATH_COMPLEXITY = 3  # also of `use`, `text` and `image`, which can hold anything

# Levels of 255. Drawing a shape twice darkens its edge pixels by up to a quarter, and that alone is no visible change.
VISIBLE_IN_A_PIXEL = 72
VISIBLE_IN_A_BLOCK = 6


class Readability(NamedTuple):
    spi: float
    ess: float
    rq: float
    spi_literal: float
    ess_literal: float
    rq_literal: float
    elements: int
    segments: int


def readability(svg: str | bytes) -> Readability:
    """Score any SVG. Raises Rejected if it cannot be read or rendered. With no elements, `rq` is 0."""
    elements = Elements(as_file(svg))
    layers = [_cropped(*elements.render_one(index, SIZE)) for index in range(len(elements.tags))]
    centres = [_centre(layer.box) for layer in layers if layer.pixels.size]
    hops = [math.dist(a, b) / SIZE for a, b in itertools.pairwise(centres)]  # in the page's longer side
    diagonal = math.hypot(*elements.page) / max(elements.page)
    complexity = sum(COMPLEXITY.get(tag, PATH_COMPLEXITY) for tag in elements.tags)
    changes = [(_is_visible(change), float(change.sum())) for change in _removal_changes(elements, layers)]
    literal_pixels = (LITERAL_SIZE / SIZE) ** 2 / (3 * 255)
    return Readability(
        spi=_mean(hops) / diagonal,
        ess=complexity,
        rq=_mean([visible for visible, _ in changes]),
        spi_literal=_sigmoid(sum(hop * LITERAL_SIZE - 1 for hop in hops)),
        ess_literal=_sigmoid(complexity),
        rq_literal=_sigmoid(_mean([total * literal_pixels for _, total in changes])),
        elements=len(elements.tags),
        segments=elements.segments(),
    )


def _removal_changes(elements: Elements, layers: Sequence[Layer]) -> Iterator[Array]:
    """For each element, how far its removal moves each channel of the picture on white.

    Stacked layers give all of these in linear time. Where the stack is not the picture (group opacity, a filter on a
    group, a blend mode), the elements that share an element's box are rendered with it and without it.
    """
    page = _on_white(elements.render_only([], SIZE)) if elements.has_background else white_page(SIZE)
    stack = page.copy()
    for layer in layers:
        layer.paint(stack)
    blended = _visible(np.abs(stack - _on_white(elements.render(SIZE))))
    boxes = np.array([[(side.start, side.stop) for side in layer.box] for layer in layers])
    for index, (layer, exposure) in enumerate(zip(layers, exposures(layers[::-1], SIZE), strict=True)):
        moved = layer.paint(page)
        if blended[layer.box].any():
            meets = (boxes[..., 0] < boxes[index, :, 1]) & (boxes[index, :, 0] < boxes[..., 1])
            near = np.flatnonzero(meets.all(axis=1))
            (top, bottom), (left, right) = boxes[index].tolist()
            both = (
                elements.render_only(some, SIZE, (left, top, right, bottom)) for some in (near, near[near != index])
            )
            yield np.abs(np.subtract(*map(_on_white, both)))
        else:
            yield moved * cv2.merge([exposure] * 3) if moved.size else moved


def _is_visible(change: Array) -> bool:
    return bool(change.max(initial=0) > VISIBLE_IN_A_PIXEL or _visible(change).any())


def _visible(change: Array) -> Array:
    """The pixels that change a lot, and the first of each 2×2 block whose four all change a little."""
    most = np.maximum(np.maximum(change[..., 0], change[..., 1]), change[..., 2])
    faint, shown = most > VISIBLE_IN_A_BLOCK, most > VISIBLE_IN_A_PIXEL
    shown[:-1, :-1] |= faint[1:, 1:] & faint[1:, :-1] & faint[:-1, 1:] & faint[:-1, :-1]
    return shown


def _cropped(part: Sequence[float], image: Array) -> Layer:
    (rows, columns), left, top = ink_box(image[..., 3]), int(part[0]), int(part[1])
    box = slice(rows.start + top, rows.stop + top), slice(columns.start + left, columns.stop + left)
    return Layer(box, image[rows, columns].copy())


def _on_white(image: Array) -> Array:
    return over(image, (255, 255, 255)).astype(np.float32)


def _centre(box: Box) -> list[float]:
    return [(side.start + side.stop) / 2 for side in box]


def _mean(values: Sequence[float]) -> float:
    return sum(values) / max(len(values), 1)


def _sigmoid(x: float) -> float:
    return (1 + math.tanh(x / 2)) / 2
