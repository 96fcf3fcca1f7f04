"""Paint and order colourless polygons so that they reproduce a picture."""

from vectorark.kernels import Array
from vectorark.polygon.polygons import Polygons
from vectorark.polygon.rounded import to_geometry
from vectorark.recover.page import page_colour
from vectorark.recover.paint import recover_paints
from vectorark.svg.geometry.rasterise import over

__all__ = ["page_colour", "recover"]


def recover(polygons: Polygons, rgba: Array) -> tuple[Polygons, Array]:
    """The same shapes in paint order, and one PAINT record each. `rgba` is square and shows the 128 frame.

    The shapes lie on `page_colour(rgba)`, which is not among them.
    """
    return polygons, recover_paints(to_geometry(polygons), over(rgba, (255, 255, 255)))
