"""Fill colours by exclusive masks, peeled iteratively (VectorArk, section 7.1)."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vectorark.kernels import Array
from vectorark.recover.layers import Box


class Masks(NamedTuple):
    """How much of each pixel in a box one shape would cover, from 0 to 255."""

    box: Box
    fill: Array
    stroke: Array


def fill_colours(shapes: Sequence[Masks], lines: Sequence[bool], picture: Array) -> Array:
    """Each shape's median colour over the pixels that it shares with no uncoloured shape.

    Coloured shapes leave the contest, which frees the pixels of those inside them. When a pass frees nothing, as with
    two equal masks, the shapes with the fewest rivals go next. A shape with no pixel in the picture stays black.
    `lines` marks the shapes that are taken to be stroked.
    """
    colours = np.zeros((len(shapes), 3), np.uint8)
    voters = _least_hidden(shapes, lines, len(picture))
    claims = np.zeros(picture.shape[:2], np.int32)
    for shape in shapes:
        claims[shape.box] += shape.fill > 0
    waiting = [index for index, pixels in enumerate(voters) if pixels.any()]
    while waiting:
        rivals = {index: claims[shapes[index].box][voters[index]].min() for index in waiting}
        fewest = min(rivals.values())
        peeled = [index for index in waiting if rivals[index] == fewest]
        for index in peeled:
            box = shapes[index].box
            colours[index] = np.median(picture[box][voters[index] & (claims[box] == fewest)], axis=0).round()
        for index in peeled:
            claims[shapes[index].box] -= shapes[index].fill > 0
        waiting = [index for index in waiting if rivals[index] != fewest]
    return colours


def _least_hidden(shapes: Sequence[Masks], lines: Sequence[bool], size: int) -> list[Array]:
    """Each fill's solid pixels with the least painted over them.

    The paper lets every pixel vote, so a shape that has been peeled off lends its colour to the one that it hides.
    The inside of a line may turn out to be empty, so any number of those weigh less than one sure paint.
    """
    above = np.zeros((size, size), np.int64)
    voters = []
    for shape, line in zip(shapes[::-1], lines[::-1], strict=True):
        hidden = above[shape.box]
        hidden += len(shapes) * line * (shape.stroke > 0)
        solid = shape.fill >= shape.fill.max(initial=1)
        voters.append(solid & (hidden == hidden.min(where=solid, initial=hidden.max(initial=0))))
        hidden += (1 if line else len(shapes)) * (shape.fill > 0)
    return voters[::-1]
