"""From a benchmark's rows to each system's score on each of their inputs."""

from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from vectorark.evaluation.benchmarks import Item
from vectorark.evaluation.inputs import REAL, Asked, Case, case_row
from vectorark.evaluation.measuring import Attempt, measure_row
from vectorark.evaluation.params import EvalParams
from vectorark.evaluation.predictions import ROUND_TRIPS, Checkpoint, Prediction, Predictions
from vectorark.evaluation.steps import Step, run_step
from vectorark.evaluation.systems import Written
from vectorark.metrics.measure import Reference
from vectorark.metrics.protocols import PROTOCOLS
from vectorark.metrics.scores import Score
from vectorark.model.record import checkpoint_digest
from vectorark.model.startup import has_gpu
from vectorark.pipeline.curate import tier_of
from vectorark.pipeline.stage import Stage
from vectorark.rejection import Rejected
from vectorark.scoring.learned import Pass, with_learned
from vectorark.scoring.measuring import Failure, measure_all

BLOCK = 512  # rows whose pictures are in memory together


class Posed(NamedTuple):
    """A row, with one of its inputs."""

    item: Item
    input: str
    case: Case

    @property
    def reference(self) -> Reference:
        return Reference(self.case.reference, self.item.content if isinstance(self.item.content, bytes) else None)


class Result(NamedTuple):
    posed: Posed
    system: str
    score: Score
    svg: str | None
    detail: str | None  # why it failed, or has no readability


class Block(NamedTuple):
    cases: list[Posed]
    results: list[Result]
    skipped: list[tuple[Item, str, Rejected]]  # inputs or references that cannot be drawn


def systems_for(inputs: Sequence[str], params: EvalParams) -> list[str]:
    return [system for system in params.systems if REAL not in inputs or system not in ROUND_TRIPS]


def score_items(
    stage: Stage, params: EvalParams, checkpoint: Path | Checkpoint, items: Sequence[Item], inputs: Sequence[str]
) -> Iterator[Block]:
    """Hashing a checkpoint takes seconds, so a caller that has done it passes its digest too."""
    if isinstance(checkpoint, Path):
        checkpoint = Checkpoint(checkpoint, checkpoint_digest(checkpoint))
    systems = systems_for(inputs, params)
    for start in range(0, len(items), BLOCK):
        cases, skipped = _pose(stage, params, items[start : start + BLOCK], inputs)
        owners, images = [posed.item for posed in cases], [posed.case.image for posed in cases]
        written = Predictions(stage, params, checkpoint, owners, images).of(systems)
        attempts = [(posed, system, written[system][place]) for place, posed in enumerate(cases) for system in systems]
        yield Block(cases, list(_score(stage, params, attempts)), skipped)


def _pose(
    stage: Stage, params: EvalParams, items: Sequence[Item], inputs: Sequence[str]
) -> tuple[list[Posed], list[tuple[Item, str, Rejected]]]:
    wanted = list(product(items, inputs))
    rows = [
        Asked(item.content if isinstance(item.content, bytes) else item.content.read_bytes(), kind, _seed(item, params))
        for item, kind in wanted
    ]
    step = Step("inputs", case_row, {"protocol": PROTOCOLS[params.protocol]}, shard_items=16)
    cases, skipped = [], []
    for (item, kind), outcome in zip(wanted, run_step(stage, step, [item for item, _ in wanted], rows), strict=True):
        if isinstance(outcome, Rejected):
            skipped.append((item, kind, outcome))
        else:
            case = Case(*outcome)
            cases.append(
                Posed(item._replace(tier=item.tier or tier_of(case.segments, stage.settings.curate)), kind, case)
            )
    return cases, skipped


def _seed(item: Item, params: EvalParams) -> int:
    return int(item.sha256[:12], 16) ^ params.seed


def _score(stage: Stage, params: EvalParams, attempts: Sequence[tuple[Posed, str, Prediction]]) -> Iterator[Result]:
    protocol = PROTOCOLS[params.protocol]
    items, references = [posed.item for posed, _, _ in attempts], [posed.reference for posed, _, _ in attempts]
    svgs = {place: made.svg for place, (_, _, made) in enumerate(attempts) if isinstance(made, Written)}

    def supervised(places: list[int], pixels_only: bool) -> list[Any]:
        settings = {"protocol": protocol, "pixels_only": pixels_only}
        step = Step("measure", measure_row, settings, patience=2, rows_a_case=len(params.systems))
        rows = [Attempt(*references[place], svgs[place]) for place in places]
        return run_step(stage, step, [items[place] for place in places], rows)

    def batched(work: Pass) -> list[Any]:
        """The store keeps each picture's DINO features, so a reference is encoded once for all systems and runs."""
        step = Step(work.label, work.function, work.params | {"threads": params.threads}, batched=True, here=has_gpu())
        return run_step(stage, step, [items[place] for place in work.places], work.rows)

    failures = [made if isinstance(made, Failure) else None for _, _, made in attempts]
    measured = list(measure_all(references, failures, protocol, supervised))
    if params.learned:
        measured = with_learned(references, measured, protocol, batched)
    for (posed, system, made), (_, score, detail) in zip(attempts, measured, strict=True):
        if isinstance(made, Failure) or score.failure:
            yield Result(posed, system, score, None, detail)
        else:
            score = score._replace(seconds=made.seconds, tokens=made.tokens or score.tokens)
            yield Result(posed, system, score, made.svg, detail)
