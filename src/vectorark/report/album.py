"""The report's pictures: ordered one by one, then drawn together. No markup of a user's reaches the page."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from vectorark.pipeline.takedowns import Takedown
from vectorark.rejection import Reason, Rejected
from vectorark.report.job import paint
from vectorark.tables.local import Load, map_supervised

SMALL, LARGE = 176, 240  # pixels
MAX_BYTES = 2**19
_LOAD = Load(seconds=5, megabytes=1024, files_a_worker=128)
_EXCERPT = 140  # bytes
_NOTES = {Reason.TAKEN_DOWN: "taken down", Reason.BLANK: "a blank page"}  # in place of a picture and of an excerpt

Kind = Literal["original", "result", "polygons", "png"]  # the painter's functions


@dataclass
class Picture:
    note: str = ""  # shown if there is no raster
    excerpt: str = ""
    webp: str = ""  # in base 64


class Album:
    def __init__(self, takedowns: Sequence[Takedown]) -> None:
        """The list counts even before a build has applied it."""
        self.taken_down = {entry.sha256 for entry in takedowns}
        self.fingerprints = [bytes.fromhex(entry.fingerprint) for entry in takedowns if entry.fingerprint]
        self._orders: list[tuple[Picture, tuple[Any, ...]]] = []

    def order(self, sha256: str, kind: Kind, content: bytes | str, size: int, *more: Any) -> Picture:
        """A picture made from the original with this hash. It is filled in by `draw`."""
        picture = self.quote(sha256, content if isinstance(content, bytes) and kind != "png" else b"")
        if sha256 in self.taken_down:
            return picture
        if len(content) > MAX_BYTES and kind != "png":
            picture.note = "too large to draw here"
        else:
            self._orders.append((picture, (kind, content, size, *more)))
        return picture

    def quote(self, sha256: str, content: bytes) -> Picture:
        """The beginning of a file, in place of its picture."""
        if sha256 in self.taken_down:
            return Picture(_NOTES[Reason.TAKEN_DOWN])
        return Picture("no picture", " ".join(content[:_EXCERPT].decode(errors="replace").split()))

    def draw(self) -> None:
        outcomes = map_supervised(paint, [job for _, job in self._orders], _LOAD)
        for (picture, _), outcome in zip(self._orders, outcomes, strict=True):
            if not isinstance(outcome, Rejected):
                picture.webp = base64.b64encode(outcome[0]).decode()
            elif outcome.reason in _NOTES:
                picture.note, picture.excerpt = _NOTES[outcome.reason], ""
