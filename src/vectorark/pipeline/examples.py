"""A view as a row of the dataset."""

from vectorark.pipeline.rows import Example, Image, Paint, Recipe
from vectorark.raster.views import View
from vectorark.svg import affine
from vectorark.svg.drawing import CAPS, JOINS
from vectorark.svg.write import write_svg


def example_of(view: View) -> Example:
    paints = [
        Paint(_colour(fill.tobytes()), _colour(stroke.tobytes()), width, CAPS[cap], JOINS[join], miter_limit)
        for fill, stroke, width, cap, join, miter_limit in view.drawing.paints.tolist()
    ]
    return Example(
        image=Image(view.image),
        polygons=view.polygons,
        svg=write_svg(view.drawing),
        view=Recipe(view.seed, view.rotation, view.scale, view.resolution, view.blur),
        paints=paints,
        transform=list(affine.entries(view.drawing.page.from_frame)),
    )


def _colour(rgba: bytes) -> str | None:
    return f"#{rgba.hex()}" if rgba[3] else None
