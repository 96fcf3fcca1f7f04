"""Measure many predictions, so that none costs more than it must: a failure is scored, and a picture is kept."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from vectorark.metrics.measure import Measured, Reference, measure_failure, received
from vectorark.metrics.protocols import Protocol
from vectorark.rejection import Reason, Rejected

_FATAL = Reason.CRASHED, Reason.TIMED_OUT, Reason.OUT_OF_MEMORY


class Failure(NamedTuple):
    cause: str
    detail: str


def measure_all(
    references: Sequence[Reference],
    failures: Sequence[Failure | None],
    protocol: Protocol,
    supervised: Callable[[list[int], bool], Iterable[Any]],
) -> Iterator[Measured]:
    """`supervised(places, pixels_only)` gives the outcome of `measure` for the predictions at those places.

    Readability draws every element, so it may be what ended a child. Such a prediction is tried again without it.
    """
    places = [place for place, failure in enumerate(failures) if failure is None]
    outcomes = dict(zip(places, supervised(places, False), strict=True))
    fatal = {place: one for place, one in outcomes.items() if isinstance(one, Rejected) and one.reason in _FATAL}
    outcomes.update(zip(fatal, supervised(list(fatal), True), strict=True))
    for place, (reference, failure) in enumerate(zip(references, failures, strict=True)):
        if failure:
            yield measure_failure(reference, failure.cause, failure.detail, protocol)
        elif isinstance(outcome := outcomes[place], Rejected):
            yield measure_failure(reference, "unrenderable", str(outcome), protocol)
        elif place in fatal:
            yield received(*outcome)._replace(detail=f"no readability or Chamfer distance: {fatal[place]}")
        else:
            yield received(*outcome)
