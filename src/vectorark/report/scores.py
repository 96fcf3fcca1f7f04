"""The evaluation's tables, if they are those of this dataset and this checkpoint."""

import json
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from vectorark.lineage.builds import CURATED
from vectorark.report.album import Album
from vectorark.report.results import Results, results
from vectorark.report.training import CHECKPOINT
from vectorark.report.withheld import Withheld
from vectorark.tables.history import workspace

SUMMARY = Path("reports/eval.json")
BENCHMARKS, PICTURED = 12, 3
_TABLE_ROWS = 300  # beyond this, tiers are left out
_FIRST_TIERS = 3  # a benchmark's first input has this many in any case
_HIGHER = {"ssim", "siou", "dino", "rq"}
_METRICS = {
    "Fidelity": ("ssim", "mse", "lpips", "dino", "l1", "siou", "chamfer"),
    "Size, readability and time": ("segments", "elements", "tokens", "spi", "ess", "rq", "seconds"),
}

Group = dict[str, Any]


class Table(NamedTuple):
    metrics: dict[str, dict[str, bool]]  # under each title, those that were taken, and whether higher is better
    groups: list[tuple[str | None, dict[str, Group]]]  # overall, then each tier; by system
    hidden: int  # tiers


class Benchmark(NamedTuple):
    tables: dict[str, Table]  # by input
    results: Results | None  # of the first input
    counts: dict[str, Any]  # its `rows`, and how many were `sampled`


class Scores(NamedTuple):
    protocol: str
    samples: int | None
    benchmarks: dict[str, Benchmark]
    hidden: int


def scores(digest: str, album: Album) -> Scores:
    if not SUMMARY.exists():
        raise Withheld("Nothing has been scored yet.")
    summary = json.loads(SUMMARY.read_bytes())
    _require_current(summary["data_digest"], digest)
    systems = {name: value for name, value in summary.items() if isinstance(value, dict) and "overall" in value}
    every = summary.get("benchmarks", {"test": {"clean": systems}})
    shown, benchmarks = dict(islice(every.items(), BENCHMARKS)), {}
    tiers = _TABLE_ROWS // max(sum(len(own) for inputs in shown.values() for own in inputs.values()), 1) - 1
    for place, (name, inputs) in enumerate(shown.items()):
        tables = {
            kind: _table(own, max(tiers, 0 if index else _FIRST_TIERS))
            for index, (kind, own) in enumerate(inputs.items())
        }
        first = next(iter(inputs), None)
        rows = results(name, first, album, place < PICTURED) if first else None
        benchmarks[name] = Benchmark(tables, rows, summary.get("counts", {}).get(name, {}))
    return Scores(summary.get("protocol", "ours"), summary.get("samples"), benchmarks, len(every) - len(shown))


def _require_current(scored: str, digest: str) -> None:
    if scored != digest:
        raise Withheld(f"The scores are those of another dataset, {scored[:12]}.", is_stale=True)
    build, names = workspace(), {str(CHECKPOINT): "checkpoint", CURATED: "benchmarks"}
    for dep in build.stages.get("evaluate", {}).get("deps", ()):
        if dep["path"] in names and build.outputs.get(dep["path"], dep["md5"]) != dep["md5"]:
            raise Withheld(f"The scores are older than the {names[dep['path']]}.", is_stale=True)


def _table(systems: dict[str, Any], most_tiers: int) -> Table:
    tiers: dict[str | None, dict[str, Group]] = {None: {}}
    for system, summary in systems.items():
        for tier, group in (None, summary["overall"]), *summary["tiers"].items():
            if group["rows"]:
                tiers.setdefault(tier, {})[system] = group
    taken = {name for group in tiers[None].values() for name, value in group.items() if value is not None}
    metrics = {title: {name: name in _HIGHER for name in names if name in taken} for title, names in _METRICS.items()}
    groups = list(tiers.items())[: most_tiers + 1]
    return Table(metrics, groups[:1] if len(tiers) == 2 else groups, len(tiers) - len(groups))
