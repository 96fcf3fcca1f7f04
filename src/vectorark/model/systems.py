"""The systems that evaluation compares, each scored on one test row. This runs on Ray's workers, without torch."""

from typing import NamedTuple

import cv2

from vectorark.kernels import Array
from vectorark.metrics.scores import Score, picture_of, score_failure, score_svg
from vectorark.polygon.rounded import write_rounded
from vectorark.polygon.text import parse_polygons
from vectorark.raster.trace import TraceError, vtracer_svg
from vectorark.recover.recovery import recover


class Case(NamedTuple):
    svg: str
    polygons: str
    paints: Array
    predicted: str  # the model's polygon text
    finished: bool


class Scores(NamedTuple):
    model: Score
    vtracer: Score
    round_trip: Score  # the true polygons with their true paints: the ceiling of the text format
    round_trip_recovered: Score  # the true polygons with recovered paints: what a perfect model would score


def score_case(case: Case) -> Scores:
    picture = picture_of(case.svg)
    return Scores(
        _score_prediction(picture, case),
        _score_vtracer(picture),
        score_svg(picture, write_rounded(parse_polygons(case.polygons), case.paints)),
        _score_polygons(picture, case.polygons),
    )


def score_model(case: Case) -> Score:
    return _score_prediction(picture_of(case.svg), case)


def _score_prediction(picture: Array, case: Case) -> Score:
    return _score_polygons(picture, case.predicted) if case.finished else score_failure(picture, "cut-off")


def _score_polygons(picture: Array, text: str) -> Score:
    try:
        polygons = parse_polygons(text)
    except ValueError:
        return score_failure(picture, "malformed")
    return score_svg(picture, write_rounded(*recover(polygons, cv2.cvtColor(picture, cv2.COLOR_RGB2RGBA))))


def _score_vtracer(picture: Array) -> Score:
    try:
        return score_svg(picture, vtracer_svg(picture))
    except TraceError:
        return score_failure(picture, "crashed")
