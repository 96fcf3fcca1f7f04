"""Draw and score both folders in supervised children, then take the learned metrics here, in batches."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from tqdm import tqdm

from vectorark.metrics.dino import BATCH, dino_features, dino_similarity
from vectorark.metrics.elements import Elements
from vectorark.metrics.measure import Measured, Reference, measure, measure_failure, received
from vectorark.metrics.protocols import PROTOCOLS, Protocol
from vectorark.metrics.rasters import drawn, letterboxed, load_cairosvg, packed, unpacked
from vectorark.metrics.scores import FORMAT_VERSION, TIERS, Score, summarise
from vectorark.raster.images import read_image
from vectorark.rejection import Rejected
from vectorark.scoring.learned import require_models
from vectorark.scoring.matching import SVGS, UNTIERED, Pair, match_folders
from vectorark.svg.read.limits import MAX_BYTES
from vectorark.tables.local import Load, map_supervised

TIER_SEGMENTS = 80, 180  # where SVGenius's medium and hard tiers begin, near enough
LOAD = Load(batch_files=8, files_a_worker=24)


class Row(NamedTuple):
    name: str
    tier: str
    score: Score
    detail: str | None  # why it failed


class Scored(NamedTuple):
    protocol: str
    rows: list[Row]

    def summary(self) -> dict[str, Any]:
        scores, tiers = [row.score for row in self.rows], [row.tier for row in self.rows]
        return {"format_version": FORMAT_VERSION, "protocol": self.protocol, **summarise(scores, tiers)}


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
    results, details = zip(*_measured(pairs, truths, rules), strict=True)
    scores = _with_learned(truths, results, rules) if learned else [result.score for result in results]
    rows = zip(pairs, truths, scores, details, strict=True)
    return Scored(protocol, [Row(pair.name, pair.tier or t.tier, score, detail) for pair, t, score, detail in rows])


def _truths(pairs: Sequence[Pair], rules: Protocol) -> Iterator[_Truth]:
    outcomes = map_supervised(partial(_draw_reference, rules), [pair.reference for pair in pairs], LOAD)
    for pair, outcome in zip(pairs, outcomes, strict=True):
        if isinstance(outcome, Rejected):
            raise ValueError(f"the reference {pair.reference} cannot be drawn: {outcome}")
        yield _Truth(*outcome)


def _draw_reference(rules: Protocol, file: Path) -> _Truth:
    if file.suffix.lower() not in SVGS:
        return _Truth(packed(letterboxed(read_image(file), rules)), None, UNTIERED)
    svg = _read(file)
    return _Truth(packed(drawn(svg, rules)), svg, TIERS[bisect(TIER_SEGMENTS, Elements(svg).segments())])


def _measured(
    pairs: Sequence[Pair], truths: Sequence[_Truth], rules: Protocol
) -> Iterator[tuple[Measured, str | None]]:
    references = [Reference(truth.png, truth.svg) for truth in truths]
    jobs = [(truth, pair.prediction) for pair, truth in zip(pairs, references, strict=True) if pair.prediction]
    outcomes = map_supervised(partial(_measure_file, rules), jobs, LOAD)
    for pair, truth in zip(tqdm(pairs, "score", unit="file", delay=1, disable=None), references, strict=True):
        if not pair.prediction:
            yield measure_failure(truth, "missing", rules), "no SVG has this stem"
        elif isinstance(outcome := next(outcomes), Rejected):
            yield measure_failure(truth, "unrenderable", rules), str(outcome)
        else:
            yield received(*outcome), None


def _measure_file(rules: Protocol, job: tuple[Reference, Path]) -> Measured:
    return measure(job[0], _read(job[1]), rules)


def _with_learned(truths: Sequence[_Truth], results: Sequence[Measured], rules: Protocol) -> list[Score]:
    from vectorark.metrics.lpips import lpips

    scores, waiting = [result.score for result in results], [(i, r.png) for i, r in enumerate(results) if r.png]
    for start in tqdm(range(0, len(waiting), BATCH), "LPIPS and DINO", unit="batch", delay=1, disable=None):
        batch = waiting[start : start + BATCH]
        first, second = [unpacked(truths[index].png) for index, _ in batch], [unpacked(png) for _, png in batch]
        distances = lpips(first, second, rules.lpips, rules.standardised)
        similarities = dino_similarity(dino_features(first), dino_features(second))
        for (index, _), distance, similarity in zip(batch, distances.tolist(), similarities.tolist(), strict=True):
            scores[index] = scores[index]._replace(lpips=distance, dino=similarity)
    return scores


def _read(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.read(MAX_BYTES + 1)
