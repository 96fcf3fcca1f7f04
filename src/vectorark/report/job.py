"""What a child is asked to do. It stands apart so that neither process imports the other's libraries."""

from typing import Any, NamedTuple


class Drawn(NamedTuple):
    webp: bytes


def paint(job: tuple[Any, ...]) -> Drawn:
    """`job` is the name of one of the painter's functions, and its arguments."""
    from vectorark.report import painter

    kind, *arguments = job
    return Drawn(painter.webp(getattr(painter, kind)(*arguments)))
