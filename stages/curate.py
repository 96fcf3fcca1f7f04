"""Give each row its tier and split. Reject long texts, unwanted licences, duplicates and leaks into training."""

from vectorark.pipeline.benchmarks import fingerprint_benchmarks
from vectorark.pipeline.curate import signature_of, tier_of
from vectorark.pipeline.fingerprint import fingerprint
from vectorark.pipeline.identity import split_of
from vectorark.pipeline.rows import Curated, Fitted
from vectorark.pipeline.selection import select
from vectorark.pipeline.stage import run_stage
from vectorark.pipeline.takedowns import read_takedowns
from vectorark.polygon.text import count_tokens
from vectorark.rejection import Reason, Rejected
from vectorark.settings import CurateParams
from vectorark.svg.drawing import Drawing


def curate_row(row: Fitted, params: CurateParams) -> Curated:
    tokens = count_tokens(row.polygons)
    if tokens > params.max_tokens:
        raise Rejected(Reason.TOO_MANY_TOKENS, f"{tokens:,} tokens, and the limit is {params.max_tokens:,}")
    drawing = Drawing.from_bytes(row.drawing)
    signature = signature_of(row.polygons, drawing.paints)
    return Curated(tier_of(row.primitives, params), split_of(row.sha256), tokens, signature, fingerprint(drawing))


if __name__ == "__main__":
    with run_stage("curate") as stage:
        drawings, polygons = stage.read("data/normalised"), stage.read("data/polygons")
        shards = stage.map_rows(curate_row, drawings, polygons, params=stage.settings.curate)
        shards = fingerprint_benchmarks(stage, drawings, shards)
        shards = select(stage.store, shards, stage.settings, read_takedowns())
        stage.write("data/curated", shards, may_empty_a_source=True)
