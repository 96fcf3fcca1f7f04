"""What each system writes for each case."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from vectorark.evaluation import systems
from vectorark.evaluation.benchmarks import Item
from vectorark.evaluation.params import EvalParams
from vectorark.evaluation.sampling import Prompt, Samples, sample_rows
from vectorark.evaluation.steps import Step, run_step
from vectorark.evaluation.systems import Given, Outline, Sampled, Written
from vectorark.model.params import DecodeParams
from vectorark.model.record import read_record, read_view, target_of
from vectorark.model.startup import has_gpu
from vectorark.pipeline.stage import Stage
from vectorark.rejection import Reason, Rejected
from vectorark.scoring.measuring import Failure
from vectorark.tables.cluster import cluster_address

MODEL_SYSTEMS = "model", "model_best", "combined"
VECTORIZERS = *MODEL_SYSTEMS, "model_free"
ROUND_TRIPS = "round_trip", "round_trip_recovered"
NO_SAMPLES = Samples([], [], 0)

Prediction = Written | Failure


class Checkpoint(NamedTuple):
    folder: Path
    digest: str


class Predictions:
    """`images` holds each case's input, and `items` its row. The systems that use the model share its samples."""

    def __init__(
        self, stage: Stage, params: EvalParams, checkpoint: Checkpoint, items: Sequence[Item], images: Sequence[bytes]
    ) -> None:
        self._stage, self._params, self._checkpoint = stage, params, checkpoint
        self._items, self._given = items, list(map(Given, images))
        self._view, self._target = read_view(checkpoint.folder), target_of(read_record(checkpoint.folder))

    def of(self, names: Sequence[str]) -> dict[str, list[Prediction]]:
        together = [name for name in names if name in VECTORIZERS]
        return self._vectorized(together) | {name: self._baseline(name) for name in names if name not in together}

    def _baseline(self, name: str) -> list[Prediction]:
        step, rows = Step(name, systems.vtracer_row, {}), self._given
        if name in ROUND_TRIPS:
            params = {"tolerance": self._stage.settings.polygonise.tolerance, "recovered": name != "round_trip"}
            step = Step(name, systems.round_trip_row, params)
            rows = [Given(item.content) for item in self._items if isinstance(item.content, bytes)]
        return list(map(_prediction, self._run(step, rows)))

    def _vectorized(self, names: Sequence[str]) -> dict[str, list[Prediction]]:
        """One step, in which a case's rows are neighbours: a candidate is fitted once, for all that it competes in."""
        wanted = [(place, name) for place in range(len(self._items)) for name in names]
        own = self._params
        params = {"view": self._view, "target": self._target, "choose": own.choose}
        step = Step("vectorize", systems.vectorize_row, params, patience=own.samples, rows_a_case=len(names))
        items, rows = [self._items[place] for place, _ in wanted], [self._row(*each) for each in wanted]
        found: dict[str, list[Prediction]] = {name: [] for name in names}
        for (place, name), outcome in zip(wanted, run_step(self._stage, step, items, rows), strict=True):
            found[name].append(
                self._with_model(place, name, outcome) if name in MODEL_SYSTEMS else _prediction(outcome)
            )
        return found

    def _row(self, place: int, name: str) -> Sampled | None:
        """Only `combined` may fall back. With the model alone, a sample that was cut off is no candidate."""
        (image,), alone = self._given[place], name in ("model", "model_best")
        texts, finished, _ = self._drawn(place, name) if name in MODEL_SYSTEMS else NO_SAMPLES
        usable = [text for text, ended in zip(texts, finished, strict=True) if ended or not alone]
        return Sampled(image, usable, alone) if usable or not alone else None

    def _with_model(self, place: int, name: str, outcome: Any) -> Prediction:
        outline = self._outlines[place]
        if outcome is None:
            cut_off = Failure("cut-off", f"no sample ended within {self._params.max_new_tokens:,} tokens")
            return _prediction(outline) if isinstance(outline, Rejected) else cut_off
        if isinstance(written := _prediction(outcome), Failure):
            return written._replace(cause="malformed") if written.cause == Reason.NOT_SVG else written
        before = 0 if isinstance(outline, Rejected) else outline.seconds + self._drawn(place, name).seconds
        return written._replace(seconds=before + written.seconds)

    def _drawn(self, place: int, name: str) -> Samples:
        return (self._first if name == "model" else self._all)[place]

    @cached_property
    def _outlines(self) -> list[Outline | Rejected]:
        outcomes = self._run(Step("outline", systems.outline_row, {"view": self._view}), self._given)
        return [outcome if isinstance(outcome, Rejected) else Outline(*outcome) for outcome in outcomes]

    @cached_property
    def _first(self) -> list[Samples]:
        return self._samples(0, 1)

    @cached_property
    def _all(self) -> list[Samples]:
        """The first is drawn apart, so that it is timed alone and is the same for every N."""
        if self._params.samples == 1:
            return self._first
        pairs = zip(self._first, self._samples(1, self._params.samples), strict=True)
        return [Samples(a.texts + b.texts, a.finished + b.finished, a.seconds + b.seconds) for a, b in pairs]

    def _samples(self, start: int, stop: int) -> list[Samples]:
        own = self._params
        params = {
            "checkpoint": str(self._checkpoint.folder.absolute()),
            "digest": self._checkpoint.digest,
            "numbers": (start, stop),
            "batch_size": own.batch_size,
            "params": DecodeParams(**own.model_dump(include=set(DecodeParams.model_fields))),
        }
        here = has_gpu() or bool(cluster_address())  # other nodes may not see the checkpoint
        step = Step("sample", sample_rows, params, own.batch_size // (stop - start), batched=True, here=here)
        prompts = [None if isinstance(outline, Rejected) else Prompt(outline.png) for outline in self._outlines]
        return [Samples(*fields) if fields else NO_SAMPLES for fields in self._run(step, prompts)]

    def _run(self, step: Step, rows: Sequence[Any]) -> list[Any]:
        return run_step(self._stage, step, self._items, rows)


def _prediction(outcome: Any) -> Prediction:
    return Failure(str(outcome.reason), outcome.detail) if isinstance(outcome, Rejected) else Written(*outcome)
