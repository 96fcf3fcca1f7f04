"""The evaluate stage: score every benchmark, and write the tables and the report."""

import json
import sys
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from vectorark.evaluation.benchmarks import Sample, of_images, of_source, of_test_split
from vectorark.evaluation.inputs import REAL
from vectorark.evaluation.params import TEST, EvalParams
from vectorark.evaluation.predictions import MODEL_SYSTEMS, Checkpoint
from vectorark.evaluation.results import score_items, systems_for
from vectorark.evaluation.tables import Tables, open_tables
from vectorark.inference.options import RULES
from vectorark.metrics.protocols import PROTOCOLS
from vectorark.metrics.rasters import load_cairosvg
from vectorark.metrics.scores import FORMAT_VERSION, Score, summarise
from vectorark.metrics.weights import DINO, fetch, weights_of
from vectorark.model.extra import require_train_extra
from vectorark.model.record import checkpoint_digest
from vectorark.pipeline.stage import Stage
from vectorark.scoring.learned import require_models
from vectorark.scoring.table import table_lines
from vectorark.tables.dataset import dataset_digest
from vectorark.tables.errors import BuildError

_NAMED = 5  # skipped rows, in a message


class Places(NamedTuple):
    dataset: Path
    checkpoint: Path
    rows: Path  # the folder for each row's scores
    report: Path
    ingested: str = "data/ingested"
    curated: str = "data/curated"
    images: Path = Path(".vectorark/images")


def evaluate(stage: Stage, params: EvalParams, places: Places, ids: Collection[str] | None = None) -> dict[str, Any]:
    """Returns what it writes to the report. With `ids`, no other row of the test split is scored."""
    _require_tools(params)
    checkpoint = Checkpoint(places.checkpoint, checkpoint_digest(places.checkpoint))
    report: dict[str, Any] = {
        "format_version": FORMAT_VERSION,
        "data_digest": dataset_digest(places.dataset),
        "checkpoint": checkpoint.digest,
        "protocol": params.protocol,
        "weights": weights_of(PROTOCOLS[params.protocol]) if params.learned else None,
        "samples": params.samples,
    }
    counts, benchmarks = {}, {}
    with open_tables(places.rows, params.protocol) as tables:
        for name, sample, inputs in list(_samples(stage, params, places, ids)):
            benchmarks[name], skipped = _score(stage, params, checkpoint, name, sample, inputs, tables)
            counts[name] = {"rows": sample.rows, "seen": sample.seen, "sampled": len(sample.items), "skipped": skipped}
    test, first = counts.get(TEST, {}), next(iter(benchmarks.get(TEST, {}).values()), dict[str, Any]())
    report |= {"test_rows": test.get("rows", 0), "scored_rows": test.get("sampled", 0), **first}
    report |= {"counts": counts, "benchmarks": benchmarks}
    places.report.parent.mkdir(parents=True, exist_ok=True)
    places.report.write_text(json.dumps(report, indent=2, allow_nan=False) + "\n")
    print(*_lines(report), f"evaluate: the scores are in {places.report}, and each row's in {places.rows}", sep="\n")
    return report


def _require_tools(params: EvalParams) -> None:
    protocol = PROTOCOLS[params.protocol]
    if protocol.renderer == "cairosvg" or any("cairo" in each.inputs for each in params.benchmarks.values()):
        load_cairosvg()
    if set(params.systems) & set(MODEL_SYSTEMS):
        require_train_extra()
        if RULES[params.choose].dino:
            fetch(DINO)  # or its download would count against a row's time
    if params.learned:
        require_models(protocol, "set evaluate.learned to false")


def _samples(
    stage: Stage, params: EvalParams, places: Places, ids: Collection[str] | None
) -> Iterator[tuple[str, Sample, Sequence[str]]]:
    models = [places.checkpoint]
    for name, benchmark in params.benchmarks.items():
        if benchmark.source is None:
            sample = of_test_split(stage, places.dataset, places.curated, models, benchmark, params, ids)
        else:
            sample = of_source(stage, benchmark, places.ingested, places.curated, models, params)
        yield name, sample, benchmark.inputs
    for name, folder in params.images.items():
        yield name, of_images(name, Path(folder), places.images / f"{name}.json", params), (REAL,)


def _score(
    stage: Stage,
    params: EvalParams,
    checkpoint: Checkpoint,
    name: str,
    sample: Sample,
    inputs: Sequence[str],
    tables: Tables,
) -> tuple[dict[str, Any], dict[str, int]]:
    """Each input's and system's summary, and how many rows each input could not be made for."""
    print(f"evaluate: {name}, {len(sample.items):,} of {sample.rows:,} rows", file=sys.stderr)
    systems, skipped = systems_for(inputs, params), dict.fromkeys(inputs, 0)
    scores: dict[tuple[str, str], list[Score]] = {(kind, system): [] for kind in inputs for system in systems}
    tiers: dict[str, list[str]] = {kind: [] for kind in inputs}
    for block in score_items(stage, params, checkpoint, sample.items, inputs):
        tables.add(name, block)
        for result in block.results:
            scores[result.posed.input, result.system].append(result.score)
        for posed in block.cases:
            tiers[posed.input].append(str(posed.item.tier))
        for item, kind, cause in block.skipped:
            skipped[kind] += 1
            if sum(skipped.values()) <= _NAMED:
                print(f"evaluate: {name} skips {item.path!r} ({kind}): {cause}", file=sys.stderr)
    if sample.items and not any(tiers.values()):
        raise BuildError(f"benchmark {name} has no row that can be drawn")
    summaries = {kind: {system: summarise(scores[kind, system], tiers[kind]) for system in systems} for kind in inputs}
    return summaries, skipped


def _lines(report: dict[str, Any]) -> Iterator[str]:
    for name, inputs in report["benchmarks"].items():
        if not report["counts"][name]["sampled"]:
            yield f"evaluate: {name} has no row that the model has not seen, so its scores are null; add sources"
            continue
        for kind, systems in inputs.items():
            yield from table_lines(f"{name}, {kind}", {system: scores["overall"] for system, scores in systems.items()})
