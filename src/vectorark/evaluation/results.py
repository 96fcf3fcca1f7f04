"""From a benchmark's rows to each system's score on each of their inputs."""

from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vectorark.evaluation.benchmarks import Item
from vectorark.evaluation.inputs import REAL, Asked, Case, case_row
from vectorark.evaluation.learned import Pair, Picture, dino_rows, lpips_rows
from vectorark.evaluation.measuring import Attempt, measure_row
from vectorark.evaluation.params import EvalParams
from vectorark.evaluation.predictions import ROUND_TRIPS, Failure, Prediction, Predictions
from vectorark.evaluation.steps import Step, has_gpu, run_step
from vectorark.metrics.dino import dino_similarity
from vectorark.metrics.measure import Measured, Reference, measure_failure, received
from vectorark.metrics.protocols import PROTOCOLS
from vectorark.metrics.scores import Score
from vectorark.pipeline.curate import tier_of
from vectorark.pipeline.stage import Stage
from vectorark.rejection import Rejected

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
    detail: str | None  # of a failure


class Block(NamedTuple):
    cases: list[Posed]
    results: list[Result]
    skipped: list[tuple[Item, str, Rejected]]  # inputs or references that cannot be drawn


def systems_for(inputs: Sequence[str], params: EvalParams) -> list[str]:
    return [system for system in params.systems if REAL not in inputs or system not in ROUND_TRIPS]


def score_items(
    stage: Stage, params: EvalParams, checkpoint: Path, items: Sequence[Item], inputs: Sequence[str]
) -> Iterator[Block]:
    systems = systems_for(inputs, params)
    for start in range(0, len(items), BLOCK):
        cases, skipped = _pose(stage, params, items[start : start + BLOCK], inputs)
        owners, images = [posed.item for posed in cases], [posed.case.image for posed in cases]
        predictions = Predictions(stage, params, checkpoint, owners, images)
        written = {system: predictions.of(system) for system in systems} if cases else {}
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
    protocol, cases = PROTOCOLS[params.protocol], [posed for posed, _, _ in attempts]
    rows = [None if isinstance(made, Failure) else Attempt(*posed.reference, made.svg) for posed, _, made in attempts]
    step = Step("measure", measure_row, {"protocol": protocol}, patience=2)
    measured, details = [], []
    for (posed, _, made), outcome in zip(attempts, run_step(stage, step, [p.item for p in cases], rows), strict=True):
        made = Failure("unrenderable", str(outcome)) if isinstance(outcome, Rejected) else made
        if isinstance(made, Failure):
            measured.append(measure_failure(posed.reference, made.cause, protocol))
        else:
            png, score = received(*outcome)
            measured.append(Measured(png, score._replace(seconds=made.seconds, tokens=made.tokens or score.tokens)))
        details.append(made.detail if isinstance(made, Failure) else None)
    scores = _with_learned(stage, params, cases, measured) if params.learned else [each.score for each in measured]
    for (posed, system, made), score, detail in zip(attempts, scores, details, strict=True):
        yield Result(posed, system, score, None if isinstance(made, Failure) or score.failure else made.svg, detail)


def _with_learned(
    stage: Stage, params: EvalParams, cases: Sequence[Posed], measured: Sequence[Measured]
) -> list[Score]:
    """The store keeps each picture's DINO features, so a reference is encoded once for all systems and all runs."""
    items, here = [posed.item for posed in cases], has_gpu()
    pairs = [Pair(posed.case.reference, png) if png else None for posed, (png, _) in zip(cases, measured, strict=True)]
    settings = {"protocol": PROTOCOLS[params.protocol], "threads": params.threads}
    distances = run_step(stage, Step("LPIPS", lpips_rows, settings, batched=True, here=here), items, pairs)
    pictures = [Picture(png) if png else None for pair in pairs for png in pair or (None, None)]
    step = Step("DINO", dino_rows, {"threads": params.threads}, batched=True, here=here)
    features = run_step(stage, step, [item for item in items for _ in Pair._fields], pictures)
    return [
        score._replace(lpips=distance[0], dino=float(dino_similarity(np.array(*a), np.array(*b))))
        if distance
        else score
        for (_, score), distance, a, b in zip(measured, distances, features[::2], features[1::2], strict=True)
    ]
