"""The report's pictures: ordered one by one, then drawn together. No markup of a user's reaches the page."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from vectorark.pipeline.takedowns import Takedown
from vectorark.rejection import Reason, Rejected
from vectorark.report.studio import Job

SMALL, LARGE = 176, 240  # pixels
MAX_BYTES = 2**19
_EXCERPT = 140  # bytes
NOTES = {Reason.TAKEN_DOWN: "taken down", Reason.BLANK: "a blank page"}  # in place of a picture and of an excerpt

Kind = Literal["original", "result", "polygons", "png"]  # the painter's functions


@dataclass
class Picture:
    note: str = "no picture"  # shown if there is no raster
    excerpt: str = ""
    webp: str = ""  # in base 64


class Album:
    def __init__(self, takedowns: Sequence[Takedown]) -> None:
        """The list counts even before a build has applied it."""
        self.taken_down = {entry.sha256 for entry in takedowns}
        self.fingerprints = [bytes.fromhex(entry.fingerprint) for entry in takedowns if entry.fingerprint]
        self.jobs: list[Job] = []
        self._pictures: list[Picture] = []

    def order(self, sha256: str, kind: Kind, content: bytes | str, size: int, *more: Any) -> Picture:
        """A picture made from the original with this hash. It is filled in by `fill`."""
        picture = self.quote(sha256, content if isinstance(content, bytes) and kind != "png" else b"")
        if sha256 in self.taken_down:
            return picture
        if len(content) > MAX_BYTES and kind != "png":
            picture.note = "too large to draw here"
        else:
            self.jobs.append((kind, content, size, *more))
            self._pictures.append(picture)
        return picture

    def quote(self, sha256: str, content: bytes) -> Picture:
        """The beginning of a file, in place of its picture."""
        if sha256 in self.taken_down:
            return Picture(NOTES[Reason.TAKEN_DOWN])
        return Picture(excerpt=" ".join(content[:_EXCERPT].decode(errors="replace").split()))

    def fill(self, outcomes: Sequence[Any]) -> None:
        """With the studio's answer to each job."""
        for picture, outcome in zip(self._pictures, outcomes, strict=True):
            if not isinstance(outcome, Rejected):
                picture.webp = base64.b64encode(outcome[0]).decode()
            elif outcome.reason in NOTES:
                picture.note, picture.excerpt = NOTES[outcome.reason], ""
