"""Single rows of an evaluation: fidelity against segment count, and the best and worst."""

from pathlib import Path
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from vectorark.report.album import SMALL, Album, Picture
from vectorark.report.charts import Chart, linear_axis, log_axis
from vectorark.report.sampling import Row

SCORES, CASES = Path("data/evaluation/scores.parquet"), Path("data/evaluation/cases.parquet")
EACH_END = 3
_POINTS = 150  # of each system
_PICTURED = ("model", "model_best"), ("combined", "model_free", "vtracer")  # the first of each that was scored
_COLUMNS = ["system", "id", "sha256", "source", "path", "tier", "failure", "ssim", "segments"]


class Result(NamedTuple):
    row: Row
    reference: Picture
    picture: Picture


class Results(NamedTuple):
    chart: Chart | None
    means: dict[str, tuple[float, float]]  # by system, over all rows that did not fail
    ends: dict[str, dict[str, list[Result]]]  # by system: "best" and "worst"


def results(benchmark: str, kind: str, album: Album, pictured: bool) -> Results | None:
    if not SCORES.exists():
        return None
    where = (pc.field("benchmark") == benchmark) & (pc.field("input") == kind)
    table = pq.read_table(SCORES, columns=_COLUMNS, filters=where)
    table = table.filter(pc.invert(pc.is_in(table["sha256"], pa.array(album.taken_down, pa.string()))))
    systems = {name: table.filter(pc.field("system") == name) for name in pc.unique(table["system"]).to_pylist()}
    chosen = [next((name for name in names if name in systems), None) for names in _PICTURED if pictured]
    ends = {name: _ends(systems[name], where, album) for name in chosen if name and CASES.exists()}
    return Results(*_chart(systems), ends)


def _chart(systems: dict[str, pa.Table]) -> tuple[Chart | None, dict[str, tuple[float, float]]]:
    series, means = {}, {}
    for name, rows in systems.items():
        if drawn := rows.filter(
            pc.field("failure").is_null() & (pc.field("segments") > 0) & pc.field("ssim").is_valid()
        ):
            series[name] = [(row["segments"], row["ssim"]) for row in drawn.sort_by("id")[:_POINTS].to_pylist()]
            means[name] = pc.mean(drawn["segments"]).as_py(), pc.mean(drawn["ssim"]).as_py()
    if not series:
        return None, means
    segments, ssims = zip(*means.values(), *(point for points in series.values() for point in points), strict=True)
    return Chart(log_axis(segments).ending_at(1.3 * max(segments)), linear_axis([*ssims, 1]), dict(series)), means


def _ends(rows: pa.Table, where: pc.Expression, album: Album) -> dict[str, list[Result]]:
    """A failure is scored as a blank page, which may score well, so it is never among the best."""
    ranked = rows.append_column("failed", rows["failure"].is_valid()).sort_by(
        [("failed", "ascending"), ("ssim", "descending"), ("id", "ascending")]
    )
    sound = rows["failure"].null_count
    best = min(EACH_END, (len(rows) + 1) // 2, sound)
    ends = {"best": ranked[:best].to_pylist(), "worst": ranked[max(best, len(rows) - EACH_END) :].to_pylist()[::-1]}
    where &= pc.field("id").isin([row["id"] for end in ends.values() for row in end])
    references = _by_id(CASES, "reference", where)
    svgs = _by_id(SCORES, "svg", where & (pc.field("system") == rows["system"][0]))

    def result(row: Row) -> Result:
        sha256, svg = row["sha256"], svgs[row["id"]]
        picture = album.order(sha256, "result", svg.encode(), SMALL) if svg else Picture("failed")
        return Result(row, album.order(sha256, "png", references[row["id"]], SMALL), picture)

    return {name: list(map(result, end)) for name, end in ends.items() if end}


def _by_id(file: Path, column: str, where: pc.Expression) -> Row:
    return {row["id"]: row[column] for row in pq.read_table(file, columns=["id", column], filters=where).to_pylist()}
