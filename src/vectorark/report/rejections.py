"""The funnel from inputs to rows, and each reason with its examples."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from vectorark.rejection import Reason
from vectorark.report.album import NOTES, SMALL, Album, Picture
from vectorark.report.ledger import Census, tally
from vectorark.report.originals import Originals
from vectorark.report.reasons import EXPLANATIONS
from vectorark.report.sampling import Row

_COMMON = 12  # any rarer reason has one example
_MATCH = re.compile(r"\b(?P<id>[0-9a-f]{16}) \((?P<source>[\w-]+): (?P<path>.*)\)\Z", re.DOTALL)
_READING = "ingest", "normalise"  # a row that these reject has no drawing
_LIMITS = Reason.TOO_LARGE, Reason.TOO_DEEP, Reason.TOO_COMPLEX, Reason.BAD_GEOMETRY
_FAULTS = Reason.CRASHED, Reason.TIMED_OUT, Reason.OUT_OF_MEMORY


class Step(NamedTuple):
    stage: str
    kept: int
    lost: int
    reasons: dict[str, int]  # commonest first


class Example(NamedTuple):
    row: Row
    picture: Picture
    match: Picture | None  # the row that it copies


class Rejection(NamedTuple):
    reason: str
    rows: int
    stages: list[str]
    explanation: str
    examples: list[Example]


def funnel(census: Census, stages: Sequence[str]) -> Iterator[Step]:
    groups = tally(census.outcomes, "stage", "reason").to_pylist()
    kept = sum(group["inputs"] for group in groups)
    for stage in dict.fromkeys([*stages, *(group["stage"] for group in groups if group["stage"])]):
        reasons = {group["reason"]: group["inputs"] for group in groups if group["stage"] == stage}
        kept -= sum(reasons.values())
        yield Step(stage, kept, sum(reasons.values()), reasons)


def rejections(census: Census, steps: Sequence[Step], originals: Originals, album: Album) -> list[Rejection]:
    counts = defaultdict[str, dict[str, int]](dict)
    for step in steps:
        for reason, rows in step.reasons.items():
            counts[reason][step.stage] = rows
    commonest_first, found = sorted(counts.items(), key=lambda item: (-sum(item[1].values()), item[0])), []
    for place, (reason, stages) in enumerate(commonest_first):
        shown = census.examples[reason][: None if place < _COMMON else 1]
        examples = [_example(row, originals, album) for row in shown]
        found.append(Rejection(reason, sum(stages.values()), list(stages), EXPLANATIONS.get(reason, ""), examples))
    return found


def _example(row: Row, originals: Originals, album: Album) -> Example:
    is_copy = row["reason"] in (Reason.DUPLICATE, Reason.NEAR_DUPLICATE)
    match = _MATCH.search(row["detail"] or "") if is_copy else None
    return Example(
        row, _picture(row, originals, album), _picture(match.groupdict(), originals, album) if match else None
    )


def _picture(row: Row, originals: Originals, album: Album) -> Picture:
    if row.get("reason") == Reason.TAKEN_DOWN:
        return Picture(NOTES[Reason.TAKEN_DOWN])
    found = originals.find(row)
    if not (found and found["original"]):
        return Picture()
    if row.get("stage") not in _READING:
        return album.order(found["sha256"], "original", found["original"], SMALL, album.fingerprints)
    if row["reason"] in (*_LIMITS, *_FAULTS):  # drawing it would most likely go the same way
        return album.quote(found["sha256"], found["original"])
    return album.order(found["sha256"], "original", found["original"], SMALL)
