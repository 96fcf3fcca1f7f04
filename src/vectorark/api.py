"""The Python API. docs/convert.md and docs/vectorize.md show it in use."""

import os
from pathlib import Path
from typing import Any

import numpy as np

from vectorark.inference.options import DEFAULT_RULE, DEFAULT_SAMPLES
from vectorark.polygon.polygonise import polygonise
from vectorark.polygon.rounded import write_rounded
from vectorark.polygon.text import parse_polygons
from vectorark.polygon.tolerance import DEFAULT_TOLERANCE
from vectorark.polygon.validate import validate_polygons
from vectorark.raster.images import Source, read_image
from vectorark.svg import normalise as normalising
from vectorark.svg.drawing import PAINT, ROUND, Drawing
from vectorark.svg.read.encoding import as_file
from vectorark.svg.read.limits import MAX_BYTES
from vectorark.svg.validate import validate_normal_form
from vectorark.svg.write import write_svg

__all__ = [
    "from_polygons",
    "normalise",
    "score",
    "to_polygons",
    "to_svg",
    "validate_normal_form",
    "validate_polygons",
    "vectorize",
]

Svg = str | bytes | os.PathLike[str]


def normalise(svg: Svg) -> Drawing:
    """A flat drawing in the 128 frame, from SVG markup, a file's bytes or its path. Raises `Rejected`."""
    if isinstance(svg, bytes) or (isinstance(svg, str) and ("<" in svg or not svg.strip())):
        return normalising.normalise(as_file(svg))
    with Path(svg).open("rb") as file:
        return normalising.normalise(file.read(MAX_BYTES + 1))


def to_svg(drawing: Drawing, on_page: bool = True) -> str:
    """The normal form as SVG: on the original's page, or else in the 128 frame."""
    return write_svg(drawing, on_page)


def to_polygons(svg: Svg | Drawing, tolerance: float = DEFAULT_TOLERANCE) -> str:
    """The canonical polygon text, a line for each shape. Raises `Rejected`."""
    return polygonise(svg if isinstance(svg, Drawing) else normalise(svg), tolerance).text


def from_polygons(text: str, like: Drawing | None = None) -> str:
    """SVG for polygon text, with the paint and page of the drawing that it was made from. Raises `ValueError`.

    With no drawing it is black, in the 128 frame: a shape with an open contour is stroked, and any other is filled.
    """
    polygons = parse_polygons(text)
    shapes = len(polygons.shape_starts) - 1
    if like is not None:
        if shapes != len(like.paints):
            raise ValueError(f"the text has {shapes} shapes, but the drawing has {len(like.paints)}")
        return write_rounded(polygons, like.paints, like.page)
    paints, closed = np.zeros(shapes, PAINT), np.logical_and.reduceat(polygons.closed, polygons.shape_starts[:-1])
    paints["fill"][closed, 3] = paints["stroke"][~closed, 3] = 255
    paints["width"], paints["cap"], paints["join"] = 1, ROUND, ROUND
    return write_rounded(polygons, paints)


def vectorize(
    image: Source,
    model: str | os.PathLike[str] | None = None,
    samples: int = DEFAULT_SAMPLES,
    model_only: bool = False,
    seed: int = 0,
    choose: str = DEFAULT_RULE,
) -> str:
    """Editable SVG for an image: a file's bytes or path, a Pillow image or an array. Raises `Rejected`.

    With a checkpoint's folder as `model`, its samples compete with the model-free result. `choose` picks the winner:
    "pixels" by error and size, "dino" by the paper's rule, or "both".
    """
    from vectorark.inference.vectorize import vectorize_picture

    checkpoint = None if model is None else Path(model)
    return vectorize_picture(read_image(image), checkpoint, samples, model_only, seed, choose).svg


def score(
    references: str | os.PathLike[str],
    predictions: str | os.PathLike[str],
    protocol: str = "ours",
    learned: bool = True,
) -> dict[str, Any]:
    """What `vectorark score --json` prints. Raises `ValueError` for unusable folders; a bad prediction is a result."""
    from vectorark.scoring.folders import score_folders

    return score_folders(Path(references), Path(predictions), protocol, learned).summary()
