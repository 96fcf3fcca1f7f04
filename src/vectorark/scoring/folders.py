"""Draw and score both folders in supervised children, then take the learned metrics here, in batches."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from tqdm import tqdm

from vectorark.kernels import Array
from vectorark.metrics.dino import BATCH, dino_features, dino_similarity
from vectorark.metrics.elements import Elements
from vectorark.metrics.protocols import PROTOCOLS, Protocol
from vectorark.metrics.rasters import drawn, letterboxed, load_cairosvg
from vectorark.metrics.readability import Readability, readability
from vectorark.metrics.scores import TIERS, Score, score_failure, score_picture, summarise
from vectorark.model.extra import require_train_extra
from vectorark.raster.images import read_image
from vectorark.rejection import Rejected
from vectorark.scoring.matching import SVGS, Pair, match_folders
from vectorark.svg.read.limits import MAX_BYTES
from vectorark.tables.local import Load, map_supervised

FORMAT_VERSION = 1
TIER_SEGMENTS = 80, 180  # where SVGenius's medium and hard tiers begin, near enough
UNTIERED = "untiered"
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
        return {"format_version": FORMAT_VERSION, "protocol": self.protocol, **summarise(scores, tiers, learned=True)}


class _Reference(NamedTuple):
    png: bytes  # pictures travel and wait compressed
    tier: str


class _Prediction(NamedTuple):
    png: bytes | None
    score: Score
    detail: str | None = None


def score_folders(references: Path, predictions: Path, protocol: str, learned: bool) -> Scored:
    """Raises ValueError if the folders or a reference are unusable, and BuildError if a model or library is missing."""
    if protocol not in PROTOCOLS:
        raise ValueError(f"no protocol is called {protocol!r}; use {', '.join(PROTOCOLS)}")
    rules, pairs = PROTOCOLS[protocol], match_folders(references, predictions)
    if rules.renderer == "cairosvg":
        load_cairosvg()
    if learned:
        require_train_extra("scoring LPIPS and DINO", "pass --no-learned", ("torch", "transformers", "torchmetrics"))
        _with_learned([], [], rules)  # a missing model stops the work before it starts
    truths = list(_references(pairs, rules))
    results = list(_predictions(pairs, truths, rules))
    scores = _with_learned(truths, results, rules) if learned else [result.score for result in results]
    rows = zip(pairs, truths, scores, results, strict=True)
    return Scored(protocol, [Row(p.name, p.tier or truth.tier, score, r.detail) for p, truth, score, r in rows])


def _references(pairs: Sequence[Pair], rules: Protocol) -> Iterator[_Reference]:
    outcomes = map_supervised(partial(_draw_reference, rules), [pair.reference for pair in pairs], LOAD)
    for pair, outcome in zip(pairs, outcomes, strict=True):
        if isinstance(outcome, Rejected):
            raise ValueError(f"the reference {pair.reference} cannot be drawn: {outcome}")
        yield _Reference(*outcome)


def _draw_reference(rules: Protocol, file: Path) -> _Reference:
    if file.suffix.lower() not in SVGS:
        return _Reference(_packed(letterboxed(read_image(file), rules)), UNTIERED)
    svg = _read(file)
    return _Reference(_packed(drawn(svg, rules)), TIERS[bisect(TIER_SEGMENTS, Elements(svg).segments())])


def _predictions(pairs: Sequence[Pair], truths: Sequence[_Reference], rules: Protocol) -> Iterator[_Prediction]:
    jobs = [(truth.png, pair.prediction) for pair, truth in zip(pairs, truths, strict=True) if pair.prediction]
    outcomes = map_supervised(partial(_score_prediction, rules), jobs, LOAD)
    for pair, truth in zip(tqdm(pairs, "score", unit="file", delay=1, disable=None), truths, strict=True):
        outcome = next(outcomes) if pair.prediction else None
        if outcome is not None and not isinstance(outcome, Rejected):
            png, fields, _ = outcome  # a child sends nested records as dictionaries
            yield _Prediction(png, Score(**fields)._replace(readability=Readability(**fields["readability"])))
            continue
        cause, detail = ("missing", "no SVG has this stem") if outcome is None else ("unrenderable", str(outcome))
        reference = _unpacked(truth.png)
        page = None if rules.failed_page is None else _packed(np.full_like(reference, rules.failed_page))
        yield _Prediction(page, score_failure(reference, cause, rules), detail)


def _score_prediction(rules: Protocol, job: tuple[bytes, Path]) -> _Prediction:
    svg = _read(job[1])
    picture = drawn(svg, rules)
    score = score_picture(_unpacked(job[0]), picture, rules)
    return _Prediction(_packed(picture), score._replace(readability=readability(svg)))


def _with_learned(truths: Sequence[_Reference], results: Sequence[_Prediction], rules: Protocol) -> list[Score]:
    from vectorark.metrics.lpips import load_lpips, lpips

    load_lpips(rules.lpips)
    dino_features([])
    scores, waiting = [result.score for result in results], [(i, r.png) for i, r in enumerate(results) if r.png]
    for start in tqdm(range(0, len(waiting), BATCH), "LPIPS and DINO", unit="batch", delay=1, disable=None):
        batch = waiting[start : start + BATCH]
        first, second = [_unpacked(truths[index].png) for index, _ in batch], [_unpacked(png) for _, png in batch]
        distances = lpips(first, second, rules.lpips, rules.standardised)
        similarities = dino_similarity(dino_features(first), dino_features(second))
        for (index, _), distance, similarity in zip(batch, distances.tolist(), similarities.tolist(), strict=True):
            scores[index] = scores[index]._replace(lpips=distance, dino=similarity)
    return scores


def _read(file: Path) -> bytes:
    with file.open("rb") as stream:
        return stream.read(MAX_BYTES + 1)


def _packed(picture: Array) -> bytes:
    return cv2.imencode(".png", picture)[1].tobytes()


def _unpacked(png: bytes) -> Array:
    return np.asarray(cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR))
