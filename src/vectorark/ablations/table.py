"""Every variant's scores in one table, as JSON and as Markdown."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from vectorark.ablations.variants import Variant
from vectorark.model.record import read_record
from vectorark.tables.errors import BuildError

FORMAT_VERSION = 1
_HEADINGS = {"ssim": "SSIM", "mse": "MSE", "lpips": "LPIPS", "dino": "DINO", "segments": "Segments", "tokens": "Tokens"}


def write_table(variants: Sequence[Variant], report: Path, page: Path) -> None:
    _require_same_cases(variants)
    entries = {variant.name: _entry(variant) for variant in variants}
    report.parent.mkdir(parents=True, exist_ok=True)
    report.write_text(json.dumps({"format_version": FORMAT_VERSION, "variants": entries}, indent=2) + "\n")
    page.write_text(text := "".join(f"| {' | '.join(cells)} |\n" for cells in _lines(entries)), "utf-8")
    print(f"{text}ablations: the table is in {page}, and with every metric and tier in {report}")


def _require_same_cases(variants: Sequence[Variant]) -> None:
    """Evaluation leaves out rows that a model has seen, which starting weights may have."""
    columns = ["benchmark", "input", "sha256", "system"]
    first, *others = (pq.read_table(variant.scores / "scores.parquet", columns=columns) for variant in variants)
    for variant, cases in zip(variants[1:], others, strict=True):
        if cases != first:
            raise BuildError(
                f"{variant.name} and {variants[0].name} were scored on different rows; "
                "give every variant starting weights that have seen none of them"
            )


def _entry(variant: Variant) -> dict[str, Any]:
    scored, record = json.loads(variant.report.read_bytes()), read_record(variant.checkpoint)
    return {
        "changes": variant.changes,
        "checkpoint": scored["checkpoint"],
        "train_rows": record["rows"],
        "benchmarks": scored["benchmarks"],
    }


def _lines(entries: dict[str, Any]) -> Iterator[list[str]]:
    """Lines that are to be compared lie together. A metric that no variant has gets no column."""
    groups: dict[tuple[str, str, str], dict[str, Any]] = {}
    for name, entry in entries.items():
        for benchmark, inputs in entry["benchmarks"].items():
            for kind, systems in inputs.items():
                for system, summary in systems.items():
                    groups.setdefault((benchmark, kind, system), {})[name] = summary["overall"]
    every = [scores for group in groups.values() for scores in group.values()]
    metrics = [metric for metric in _HEADINGS if any(scores[metric] is not None for scores in every)]
    headings = ["Scored", "Variant", "Change", "Rows", "Failed", *map(_HEADINGS.__getitem__, metrics)]
    yield from (headings, ["---"] * len(headings))
    for scored, group in groups.items():
        for place, (name, scores) in enumerate(group.items()):
            changes = ", ".join(f"{key}: {_plain(value)}" for key, value in entries[name]["changes"].items())
            failed = ", ".join(f"{count} {cause}" for cause, count in scores["failures"].items())
            labels = ["" if place else ", ".join(scored), name, changes and f"`{changes}`", str(scores["rows"])]
            yield [*labels, failed or "0", *(_cell(scores, metric) for metric in metrics)]


def _plain(value: Any) -> str:
    """Nothing in a value may end its cell or its code span."""
    return json.dumps(value).strip('"').replace("|", "\\|").replace("`", "'")


def _cell(scores: dict[str, Any], metric: str) -> str:
    """Fidelity comes with half the width of its 95% interval."""
    value, interval = scores[metric], scores["intervals"][metric]
    if value is None:
        return "–"
    if metric in ("segments", "tokens"):
        return f"{value:.0f}"
    return f"{value:.3f}" + (f" ± {(interval[1] - interval[0]) / 2:.3f}" if interval else "")
