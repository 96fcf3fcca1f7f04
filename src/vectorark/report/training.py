"""The curves of the checkpoint's training, if it was trained on this dataset."""

import csv
import math
from pathlib import Path
from typing import Any, NamedTuple

from vectorark.model.record import RECORD, read_record
from vectorark.report.charts import Chart, linear_axis, thinned
from vectorark.report.withheld import Withheld

CHECKPOINT, PLOTS = Path("models/vectorizer"), Path("reports/train/plots/metrics")
_POINTS = 200
_CHARTS = {
    "Loss, in nats a token": {"training": "loss", "validation": "validation_loss"},
    "Share of tokens ranked first": {"validation": "validation_accuracy"},
    "Learning rate": {"training": "learning_rate"},
}


class Training(NamedTuple):
    record: dict[str, Any]
    charts: dict[str, Chart]


def training(digest: str) -> Training:
    """The curves do not name their data, so they are shown only beside a checkpoint that does."""
    if not (CHECKPOINT / RECORD).exists():
        raise Withheld("There is no finished checkpoint here.")
    record, charts = read_record(CHECKPOINT), {}
    if record["data_digest"] != digest:
        raise Withheld(f"The checkpoint was trained on another dataset, {record['data_digest'][:12]}.", is_stale=True)
    for title, files in _CHARTS.items():
        if series := {name: points for name, metric in files.items() if (points := _curve(metric))}:
            steps, values = zip(*(point for points in series.values() for point in points), strict=True)
            across = linear_axis([0, *steps], whole=True).ending_at(max(steps))
            charts[title] = Chart(across, linear_axis([0, *values]), dict(series))
    return Training(record, charts)


def _curve(metric: str) -> list[tuple[float, float]]:
    if not (file := PLOTS / f"{metric}.tsv").exists():
        return []
    with file.open(newline="") as lines:
        points = [(float(row["step"]), float(row[metric])) for row in csv.DictReader(lines, delimiter="\t")]
    return thinned([point for point in points if math.isfinite(point[1])], _POINTS)
