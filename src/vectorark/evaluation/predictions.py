"""What each system writes for each case."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from vectorark.evaluation import systems
from vectorark.evaluation.benchmarks import Item
from vectorark.evaluation.params import EvalParams
from vectorark.evaluation.sampling import Samples, sample_rows
from vectorark.evaluation.steps import Step, has_gpu, run_step
from vectorark.evaluation.systems import Given, Outline, Sampled, Written
from vectorark.model.params import DecodeParams
from vectorark.model.record import checkpoint_digest, read_record, target_of
from vectorark.pipeline.stage import Stage
from vectorark.raster.params import ViewParams
from vectorark.rejection import Reason, Rejected
from vectorark.tables.cluster import cluster_address

MODEL_SYSTEMS = "model", "model_best", "combined"
ROUND_TRIPS = "round_trip", "round_trip_recovered"


class Failure(NamedTuple):
    cause: str
    detail: str


Prediction = Written | Failure


class Predictions:
    """`images` holds each case's input, and `items` its row. The systems that use the model share its samples."""

    def __init__(
        self, stage: Stage, params: EvalParams, checkpoint: Path, items: Sequence[Item], images: Sequence[bytes]
    ) -> None:
        self._stage, self._params, self._checkpoint = stage, params, checkpoint
        self._items, self._given = items, list(map(Given, images))

    def of(self, system: str) -> list[Prediction]:
        if system in MODEL_SYSTEMS:
            return self._with_model(system)
        if system in ROUND_TRIPS:
            params = {"tolerance": self._stage.settings.polygonise.tolerance, "recovered": system != "round_trip"}
            svgs = [Given(item.content) for item in self._items if isinstance(item.content, bytes)]
            return list(map(_prediction, self._run(Step(system, systems.round_trip_row, params), svgs)))
        function = systems.vtracer_row if system == "vtracer" else systems.model_free_row
        return list(map(_prediction, self._run(Step(system, function, {}), self._given)))

    def _with_model(self, system: str) -> list[Prediction]:
        """Only `combined` may fall back. In the others, a sample that was cut off is no candidate."""
        alone, drawn = system != "combined", self._first if system == "model" else self._all
        texts = [[text for text, ended in zip(*samples[:2], strict=True) if ended or not alone] for samples in drawn]
        rows = [
            Sampled(*given, own) if own or not alone else None for given, own in zip(self._given, texts, strict=True)
        ]
        target = target_of(read_record(self._checkpoint))
        params = {"view": self._view, "target": target, "model_only": alone, "choose": self._params.choose}
        outcomes = self._run(Step(system, systems.model_row, params, patience=self._params.samples), rows)
        cut_off = Failure("cut-off", f"no sample ended within {self._params.max_new_tokens:,} tokens")
        found: list[Prediction] = []
        for outcome, outline, samples in zip(outcomes, self._outlines, drawn, strict=True):
            if outcome is None:
                found.append(_prediction(outline) if isinstance(outline, Rejected) else cut_off)
            elif isinstance(written := _prediction(outcome), Written):
                found.append(written._replace(seconds=written.seconds + samples.seconds))
            else:
                found.append(written._replace(cause="malformed") if written.cause == Reason.NOT_SVG else written)
        return found

    @cached_property
    def _view(self) -> ViewParams:
        return ViewParams(**read_record(self._checkpoint)["view"])

    @cached_property
    def _outlines(self) -> list[Any]:
        return self._run(Step("outline", systems.outline_row, {"view": self._view}), self._given)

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
            "checkpoint": str(self._checkpoint.absolute()),
            "digest": checkpoint_digest(self._checkpoint),
            "numbers": (start, stop),
            "batch_size": own.batch_size,
            "params": DecodeParams(**own.model_dump(include=set(DecodeParams.model_fields))),
        }
        here = has_gpu() or bool(cluster_address())  # other nodes may not see the checkpoint
        step = Step("sample", sample_rows, params, own.batch_size // (stop - start), batched=True, here=here)
        outlines = [None if isinstance(outline, Rejected) else Outline(*outline) for outline in self._outlines]
        return [Samples(*fields) if fields else Samples([], [], 0) for fields in self._run(step, outlines)]

    def _run(self, step: Step, rows: Sequence[Any]) -> list[Any]:
        return run_step(self._stage, step, self._items, rows)


def _prediction(outcome: Any) -> Prediction:
    return Failure(str(outcome.reason), outcome.detail) if isinstance(outcome, Rejected) else Written(*outcome)
