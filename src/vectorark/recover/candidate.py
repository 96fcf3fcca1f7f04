"""One answer to a picture: painted rounded polygons, placed on its page."""

from typing import NamedTuple

from vectorark.kernels import Array
from vectorark.polygon.polygons import Polygons
from vectorark.polygon.rounded import to_geometry
from vectorark.svg.drawing import Drawing, Page


class Candidate(NamedTuple):
    polygons: Polygons  # in frame units; there may be no shape at all
    paints: Array  # (shapes,) PAINT
    page: Page  # its units are the input's pixels

    def drawing(self) -> Drawing:
        return Drawing(to_geometry(self.polygons), self.paints, self.page)
