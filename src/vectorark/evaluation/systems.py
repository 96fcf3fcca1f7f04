"""The systems that are compared, each on one row. These run in supervised children, without torch."""

import time
from collections.abc import Callable
from typing import NamedTuple, TypeVar

import cv2
from numba.core import event

from vectorark.inference.vectorize import Author, outline_for, vectorize_with
from vectorark.kernels import Array
from vectorark.metrics.protocols import OURS
from vectorark.model.params import Target
from vectorark.polygon.polygonise import polygonise
from vectorark.polygon.rounded import write_rounded
from vectorark.polygon.text import count_tokens, parse_polygons
from vectorark.raster.images import read_image
from vectorark.raster.outline import encode_png
from vectorark.raster.params import ViewParams
from vectorark.raster.trace import vtracer_svg
from vectorark.recover.recovery import recover
from vectorark.svg.geometry.rasterise import over, rasterise
from vectorark.svg.normalise import normalise

Result = TypeVar("Result")


class Given(NamedTuple):
    content: bytes  # an image; for a round trip, the SVG


class Sampled(NamedTuple):
    content: bytes
    texts: list[str]  # the model's


class Outline(NamedTuple):
    png: bytes


class Written(NamedTuple):
    svg: str
    seconds: float
    tokens: int | None = None  # of the text that was generated, if that is not the SVG


def vtracer_row(row: Given) -> Written:
    return Written(*_timed(lambda: vtracer_svg(_on_white(read_image(row.content)))))


def model_free_row(row: Given) -> Written:
    return Written(*_timed(lambda: vectorize_with(read_image(row.content), None).svg))


def outline_row(row: Given, view: ViewParams) -> Outline:
    return Outline(encode_png(outline_for(read_image(row.content), view)))


def model_row(row: Sampled, view: ViewParams, target: Target, model_only: bool, choose: str) -> Written:
    """`vectorize`, with the samples that were drawn beforehand. Its time includes making the outline again."""
    author = Author(view, target, lambda _: row.texts) if row.texts else None
    result, seconds = _timed(lambda: vectorize_with(read_image(row.content), author, model_only, choose))
    return Written(result.svg, seconds, count_tokens(result.text) if model_only and result.text else None)


def round_trip_row(row: Given, tolerance: float, recovered: bool) -> Written:
    def convert() -> tuple[str, str]:
        drawing = normalise(row.content)
        text = polygonise(drawing, tolerance).text
        polygons, paints = parse_polygons(text), drawing.paints
        if recovered:
            picture = cv2.cvtColor(_on_white(rasterise(drawing, OURS.size)), cv2.COLOR_RGB2RGBA)
            polygons, paints = recover(polygons, picture)
        return write_rounded(polygons, paints, drawing.page), text

    (svg, text), seconds = _timed(convert)
    return Written(svg, seconds, count_tokens(text))


def _on_white(rgba: Array) -> Array:
    return over(rgba, (255, 255, 255))


def _timed(work: Callable[[], Result]) -> tuple[Result, float]:
    """In CPU time. Work during which Numba compiled or loaded a kernel is timed again."""
    for _ in range(2):
        with event.install_recorder("numba:compiler_lock") as compilations:
            start = time.process_time()
            result = work()
            seconds = time.process_time() - start
        if not compilations.buffer:
            break
    return result, seconds
