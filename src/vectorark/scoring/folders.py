"""Draw and score both folders in supervised children, then take the learned metrics here, in batches."""

from bisect import bisect
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from tqdm import tqdm

from vectorark.metrics.dino import BATCH
from vectorark.metrics.elements import Elements
from vectorark.metrics.measure import Measured, Reference, measure
from vectorark.metrics.protocols import PROTOCOLS, Protocol
from vectorark.metrics.rasters import drawn, letterboxed, load_cairosvg
from vectorark.metrics.scores import FORMAT_VERSION, Score, summarise
from vectorark.metrics.weights import weights_of
from vectorark.polygon.tiers import TIERS
from vectorark.raster.images import read_image
from vectorark.raster.png import encode_png
from vectorark.rejection import Rejected
from vectorark.scoring.learned import Pass, require_models, with_learned
from vectorark.scoring.matching import SVGS, UNTIERED, Pair, match_folders
from vectorark.scoring.measuring import Failure, measure_all
from vectorark.svg.read.limits import MAX_BYTES
from vectorark.tables.local import Load, map_supervised

TIER_SEGMENTS = 80, 180  # where SVGenius's medium and hard tiers begin, near enough
LOAD = Load(batch_files=8, files_a_worker=24)


class Row(NamedTuple):
    name: str
    tier: str
    score: Score
    detail: str | None  # why it failed, or has no readability


class Scored(NamedTuple):
    protocol: str
    weights: dict[str, str] | None  # of LPIPS and DINO
    rows: list[Row]

    def summary(self) -> dict[str, Any]:
        scores, tiers = [row.score for row in self.rows], [row.tier for row in self.rows]
        about = {"format_version": FORMAT_VERSION, "protocol": self.protocol, "weights": self.weights}
        return about | summarise(scores, tiers)


class _Truth(NamedTuple):
    png: bytes
    svg: bytes | None
    tier: str


def score_folders(references: Path, predictions: Path, protocol: str, learned: bool) -> Scored:
    """Raises ValueError if the folders or a reference are unusable, and BuildError if a model or library is missing."""
    if protocol not in PROTOCOLS:
        raise ValueError(f"no protocol is called {protocol!r}; use {', '.join(PROTOCOLS)}")
    rules, pairs = PROTOCOLS[protocol], match_folders(references, predictions)
    if rules.renderer == "cairosvg":
        load_cairosvg()
    if learned:
        require_models(rules, "pass --no-learned")
    truths = list(_truths(pairs, rules))
    drawings = [Reference(truth.png, truth.svg) for truth in truths]
    failures = [None if pair.prediction else Failure("missing", "no SVG has this stem") for pair in pairs]
    measured = list(measure_all(drawings, failures, rules, partial(_supervised, pairs, drawings, rules)))
    if learned:
        measured = with_learned(drawings, measured, rules, _in_batches)
    rows = [
        Row(pair.name, pair.tier or truth.tier, one.score, one.detail)
        for pair, truth, one in zip(pairs, truths, measured, strict=True)
    ]
    return Scored(protocol, weights_of(rules) if learned else None, rows)


def _truths(pairs: Sequence[Pair], rules: Protocol) -> Iterator[_Truth]:
    outcomes = map_supervised(partial(_draw_reference, rules), [pair.reference for pair in pairs], LOAD)
    for pair, outcome in zip(pairs, outcomes, strict=True):
        if isinstance(outcome, Rejected):
            raise ValueError(f"the reference {pair.reference} cannot be drawn: {outcome}")
        yield _Truth(*outcome)


def _draw_reference(rules: Protocol, file: Path) -> _Truth:
    if file.suffix.lower() not in SVGS:
        return _Truth(encode_png(letterboxed(read_image(file), rules)), None, UNTIERED)
    svg = _read(file)
    return _Truth(encode_png(drawn(svg, rules)), svg, TIERS[bisect(TIER_SEGMENTS, Elements(svg).segments())])


def _supervised(
    pairs: Sequence[Pair], references: Sequence[Reference], rules: Protocol, places: list[int], pixels_only: bool
) -> Iterable[Any]:
    jobs = [(references[place], pairs[place].prediction) for place in places]
    outcomes = map_supervised(partial(_measure_file, rules, pixels_only), jobs, LOAD)
    return tqdm(outcomes, "score", len(jobs), unit="file", delay=1, disable=None)


def _measure_file(rules: Protocol, pixels_only: bool, job: tuple[Reference, Path]) -> Measured:
    return measure(job[0], _read(job[1]), rules, pixels_only)


def _in_batches(work: Pass) -> list[Any]:
    """Each distinct row once: every failure has the same page."""
    distinct, results = list(dict.fromkeys(work.rows)), dict[Any, Any]()
    for start in tqdm(range(0, len(distinct), BATCH), work.label, unit="batch", delay=1, disable=None):
        batch = distinct[start : start + BATCH]
        results.update(zip(batch, work.function(batch, **work.params), strict=True))
    return [results[row] for row in work.rows]


def _read(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.read(MAX_BYTES + 1)
