"""The systems that are compared, each on one row. These run in supervised children, without torch."""

from functools import lru_cache
from typing import NamedTuple

import cv2

from vectorark.evaluation.timing import SharedWork, timed
from vectorark.inference.placing import model_input
from vectorark.inference.vectorize import Author, framed_for, vectorize_with
from vectorark.kernels import Array
from vectorark.metrics.protocols import OURS
from vectorark.model.params import Target
from vectorark.polygon.polygonise import polygonise
from vectorark.polygon.rounded import write_rounded
from vectorark.polygon.text import count_tokens, parse_polygons
from vectorark.raster.images import read_image
from vectorark.raster.params import ViewParams
from vectorark.raster.png import encode_png
from vectorark.raster.trace import vtracer_svg
from vectorark.recover.recovery import recover
from vectorark.svg.geometry.rasterise import over, rasterise
from vectorark.svg.normalise import normalise


class Given(NamedTuple):
    content: bytes  # an image; for a round trip, the SVG


class Sampled(NamedTuple):
    content: bytes
    texts: list[str]  # the model's; with none, this is the model-free vectorizer
    model_only: bool


class Outline(NamedTuple):
    png: bytes
    seconds: float


class Written(NamedTuple):
    svg: str
    seconds: float
    tokens: int | None = None  # of the text that was generated, if that is not the SVG


def vtracer_row(row: Given) -> Written:
    return Written(*timed(lambda: vtracer_svg(_on_white(read_image(row.content)))))


def outline_row(row: Given, view: ViewParams) -> Outline:
    framed = framed_for(read_image(row.content), view)
    outline, seconds = timed(lambda: model_input(framed, view))
    return Outline(encode_png(outline), seconds)


def vectorize_row(row: Sampled, view: ViewParams, target: Target, choose: str) -> Written:
    """`vectorize`, with the samples that were drawn beforehand. Neighbouring rows of one image share their work."""
    author, work = Author(view, target, lambda _: row.texts) if row.texts else None, _work_on(row.content)
    result, seconds = work.timed(
        lambda: vectorize_with(work.once(read_image, row.content), author, row.model_only, choose, work.once)
    )
    return Written(result.svg, seconds, count_tokens(result.text) if row.model_only and result.text else None)


def round_trip_row(row: Given, tolerance: float, recovered: bool) -> Written:
    def convert() -> tuple[str, str]:
        drawing = normalise(row.content)
        text = polygonise(drawing, tolerance).text
        polygons, paints = parse_polygons(text), drawing.paints
        if recovered:
            picture = cv2.cvtColor(_on_white(rasterise(drawing, OURS.size)), cv2.COLOR_RGB2RGBA)
            polygons, paints = recover(polygons, picture)
        return write_rounded(polygons, paints, drawing.page), text

    (svg, text), seconds = timed(convert)
    return Written(svg, seconds, count_tokens(text))


def _on_white(rgba: Array) -> Array:
    return over(rgba, (255, 255, 255))


@lru_cache(1)
def _work_on(_image: bytes) -> SharedWork:
    return SharedWork()
