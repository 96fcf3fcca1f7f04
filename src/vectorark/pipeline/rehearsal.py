"""Take a square through a stage's work, so that its kernels are compiled: `python -m … STAGE PID`."""

import sys

import numpy as np
import psutil

from vectorark.pipeline.examples import example_of
from vectorark.pipeline.fingerprint import fingerprint
from vectorark.pipeline.near import first_near
from vectorark.polygon.polygonise import Fit, polygonise
from vectorark.polygon.tolerance import DEFAULT_TOLERANCE
from vectorark.raster.params import ViewParams
from vectorark.raster.views import make_view
from vectorark.svg.drawing import BUTT, MITER, PAINT, Drawing
from vectorark.svg.geometry.regions import rectangle
from vectorark.tables.orphan import end_with


def rehearse(stage: str) -> None:
    """`render` stands for curate too."""
    paints = np.array([((0, 0, 0, 255), (0, 0, 0, 0), 0.0, BUTT, MITER, 4.0)], PAINT)
    square = Drawing(rectangle((4, 4, 124, 124)).geometry, paints)
    if stage == "polygonise":
        polygonise(square)
    else:
        first_near(*2 * [[fingerprint(square)]])
        example_of(make_view(square, Fit("", 0, 0.0), 0, False, ViewParams(), DEFAULT_TOLERANCE, 0))


if __name__ == "__main__":
    end_with(psutil.Process(int(sys.argv[2])))
    rehearse(sys.argv[1])
