"""Make every drawing's training views, then write the dataset and the ledger."""

from vectorark.pipeline.examples import example_of
from vectorark.pipeline.finish import finish
from vectorark.pipeline.identity import split_of, view_seed
from vectorark.pipeline.rows import Fitted, Rendered
from vectorark.pipeline.stage import Stage, run_stage
from vectorark.polygon.polygonise import Fit
from vectorark.raster.views import make_view
from vectorark.settings import RenderParams, Settings
from vectorark.svg.drawing import Drawing
from vectorark.tables.shards import Shard


def render_row(row: Fitted, params: RenderParams, tolerance: float, max_tokens: int) -> Rendered:
    drawing, fit = Drawing.from_bytes(row.drawing), Fit(row.polygons, row.primitives, row.fit_error)
    augment = split_of(row.sha256) == "train"
    seeds = (view_seed(row.sha256, params.seed, view) for view in range(params.views))
    views = (make_view(drawing, fit, seed, augment, params, tolerance, max_tokens) for seed in seeds)
    return Rendered([example_of(view) for view in views])


def render(stage: Stage, settings: Settings) -> tuple[list[Shard], list[Shard]]:
    """Curate's shards, and their views. The ablations call this too, with other settings."""
    curated = stage.read("data/curated")
    return curated, stage.map_rows(
        render_row,
        stage.read("data/normalised"),
        stage.read("data/polygons"),
        curated,
        params=settings.render,
        tolerance=settings.polygonise.tolerance,
        max_tokens=settings.curate.max_tokens,
    )


if __name__ == "__main__":
    with run_stage("render") as stage:
        curated, rendered = render(stage, stage.settings)
        finish(stage, curated, rendered, dataset="data/dataset", ledger="data/ledger", report="reports/build.json")
        stage.write_tasks("data/rendered")
