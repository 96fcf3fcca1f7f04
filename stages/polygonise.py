"""Fit every drawing with rounded polygons."""

from vectorark.pipeline.rows import Normalised, Polygonised
from vectorark.pipeline.stage import run_stage
from vectorark.polygon.polygonise import polygonise
from vectorark.svg.drawing import Drawing


def polygonise_row(row: Normalised, tolerance: float) -> Polygonised:
    fit = polygonise(Drawing.from_bytes(row.drawing), tolerance)
    return Polygonised(fit.text, fit.primitives, fit.error)


if __name__ == "__main__":
    with run_stage("polygonise") as stage:
        drawings, tolerance = stage.read("data/normalised"), stage.settings.polygonise.tolerance
        stage.write("data/polygons", stage.map_rows(polygonise_row, drawings, tolerance=tolerance))
