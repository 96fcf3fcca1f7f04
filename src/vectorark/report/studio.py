"""The supervised child that draws the pictures. Neither process imports the other's libraries."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, NamedTuple

import cloudpickle

from vectorark.tables.code import Code
from vectorark.tables.supervisor import Call, Supervisor

_SECONDS, _MEGABYTES = 5, 1024  # for one picture

Job = tuple[Any, ...]  # the name of one of the painter's functions, and its arguments
Draw = Callable[[Sequence[Job]], Future[list[Any]]]  # for each job, the fields of a `Drawn`, or a `Rejected`

_TRIAL: Job = ("trial",)


class Drawn(NamedTuple):
    webp: bytes


def paint(job: Job) -> Drawn:
    from vectorark.report import painter

    kind, *arguments = job
    return Drawn(painter.webp(getattr(painter, kind)(*arguments)))


@contextmanager
def studio() -> Iterator[Draw]:
    """The child starts at once, since getting ready takes it longer than drawing."""
    supervisor, pool = Supervisor(), ThreadPoolExecutor(1)
    call = Call(cloudpickle.dumps(paint), Code({}, {}, {}), _SECONDS, _MEGABYTES)

    def draw(jobs: Sequence[Job]) -> Future[list[Any]]:
        return pool.submit(supervisor.run, call, jobs)

    try:
        draw([_TRIAL])
        yield draw
    finally:
        supervisor.abandon()
        pool.shutdown(cancel_futures=True)
        supervisor.stop()
