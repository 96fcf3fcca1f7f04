"""A view as a row of the dataset."""

from vectorark.pipeline.paints import paint_column
from vectorark.pipeline.rows import Example, Image, Recipe
from vectorark.raster.views import View
from vectorark.svg import affine
from vectorark.svg.write import write_svg


def example_of(view: View) -> Example:
    return Example(
        image=Image(view.image),
        polygons=view.polygons,
        svg=write_svg(view.drawing),
        view=Recipe(view.seed, view.rotation, view.scale, view.resolution, view.blur),
        paints=paint_column(view.drawing.paints),
        transform=list(affine.entries(view.drawing.page.from_frame)),
    )
