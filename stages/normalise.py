"""Read every SVG into a flat drawing in the 128 frame, checked against an independent render."""

from vectorark.pipeline.rows import Normalised, Original
from vectorark.pipeline.stage import run_stage
from vectorark.svg.normalise import normalise


def normalise_row(row: Original) -> Normalised:
    return Normalised(normalise(row.original).to_bytes())


if __name__ == "__main__":
    with run_stage("normalise") as stage:
        stage.write("data/normalised", stage.map_rows(normalise_row, stage.read_sources("data/ingested")))
