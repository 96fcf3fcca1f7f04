"""A picture into an SVG: gather candidates, fit each to the pixels, and write the best."""

from collections.abc import Callable
from contextlib import suppress
from operator import call
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeVar

import numpy as np

from vectorark.inference.choice import best_of
from vectorark.inference.margins import Art, art_of, with_margins
from vectorark.inference.options import DEFAULT_RULE, DEFAULT_SAMPLES, MAX_SAMPLES, RULES
from vectorark.inference.placing import bare_page, model_input, place
from vectorark.kernels import Array
from vectorark.model.extra import require_train_extra
from vectorark.model.params import Target
from vectorark.model.targets import read_target
from vectorark.polygon.polygons import Polygons
from vectorark.polygon.readable.write import write_readable
from vectorark.raster.framing import NOISE, FramedImage, frame_image
from vectorark.raster.params import ViewParams
from vectorark.recover.candidate import Candidate
from vectorark.recover.picture import Picture, examine
from vectorark.recover.refine import refine
from vectorark.rejection import Reason, Rejected
from vectorark.svg.drawing import FRAME
from vectorark.tracing.blocks import TOLERANCE, trace_blocks
from vectorark.tracing.trace import trace

if TYPE_CHECKING:
    from vectorark.inference.sampler import Sampler

MODEL_FREE = "model-free"
BLANK = "blank page"

Piece = TypeVar("Piece")


class Result(NamedTuple):
    svg: str
    winner: str  # "model-free", "model sample 3 of 8", or with `model_only` perhaps "blank page"
    text: str | None = None  # the winning sample


class Author(NamedTuple):
    """A model, as far as vectorizing knows it."""

    view: ViewParams
    target: Target
    write: Callable[[FramedImage], list[str]]  # samples for a picture


class Once(Protocol):
    """Calls a pure function, or recalls what it gave for the same arguments."""

    def __call__(self, function: Callable[..., Piece], /, *arguments: object) -> Piece: ...


def vectorize_picture(
    rgba: Array,
    model: Path | None = None,
    samples: int = DEFAULT_SAMPLES,
    model_only: bool = False,
    seed: int = 0,
    choose: str = DEFAULT_RULE,
) -> Result:
    """Vectorize uint8 premultiplied RGBA. `choose` names the rule that picks a candidate.

    Raises `Rejected` if `model_only` leaves no candidate, and `BuildError` if a model cannot be loaded.
    """
    _check(model, samples, model_only, seed, choose)
    if model is None:
        return vectorize_with(rgba, None)
    sampler = _sampler(model)

    def write(framed: FramedImage) -> list[str]:
        return sampler.sample(model_input(framed, sampler.view), samples, seed)

    return vectorize_with(rgba, Author(sampler.view, sampler.vectorizer.writes, write), model_only, choose)


def vectorize_with(
    rgba: Array, author: Author | None, model_only: bool = False, choose: str = DEFAULT_RULE, once: Once = call
) -> Result:
    """Each costly piece of the work goes through `once`, so that several calls on one picture can share it."""
    if not model_only and (exact := once(_exact, rgba)):  # no sample could do better
        return exact
    art = once(art_of, rgba)
    picture, sampled, texts = once(examine, art.rgba), dict[str, Candidate](), dict[str, str]()
    if author is not None:
        try:
            sampled, texts = _sampled(picture, author, once)
        except Rejected as refusal:
            if model_only and refusal.reason is Reason.BLANK:
                return _on_page(bare_page(picture), BLANK, art, picture)
            if model_only:
                raise
    named = sampled if model_only else {MODEL_FREE: once(_traced, picture)} | sampled
    winner = list(named)[best_of(list(named.values()), picture, RULES[choose])]
    return once(_on_page, named[winner], winner, art, picture)._replace(text=texts.get(winner))


def framed_for(rgba: Array, view: ViewParams) -> FramedImage:
    """What `vectorize_with` gives its author. Raises `Rejected` if there is nothing to see."""
    return _framed(examine(art_of(rgba).rgba), view)


def _check(model: Path | None, samples: int, model_only: bool, seed: int, choose: str) -> None:
    if model_only and model is None:
        raise ValueError("model_only needs a model")
    if not 1 <= samples <= MAX_SAMPLES:
        raise ValueError(f"samples must be from 1 to {MAX_SAMPLES}, not {samples}")
    if not 0 <= seed < 2**32:
        raise ValueError(f"the seed must be from 0 to {2**32 - 1}, not {seed}")
    if choose not in RULES:
        raise ValueError(f"choose must be one of {', '.join(RULES)}, not {choose!r}")


def _sampler(model: Path) -> "Sampler":
    require_train_extra("a model", "vectorize without one")
    from vectorark.inference.sampler import load_sampler

    return load_sampler(model)


def _framed(picture: Picture, view: ViewParams) -> FramedImage:
    if np.ptp(picture.pixels, axis=(0, 1)).max() <= NOISE:  # framing takes a translucent page for ink
        raise Rejected(Reason.BLANK, "the picture is one flat colour")
    return frame_image(picture.pixels, view)


def _sampled(picture: Picture, author: Author, once: Once) -> tuple[dict[str, Candidate], dict[str, str]]:
    """The distinct samples and their texts, by name. Raises `Rejected` if there is nothing to see, or none reads."""
    framed = once(_framed, picture, author.view)
    texts = author.write(framed)
    named = {f"model sample {texts.index(text) + 1} of {len(texts)}": text for text in dict.fromkeys(texts)}
    drawn = {}
    for name, text in named.items():
        with suppress(ValueError):
            drawn[name] = once(read_target, text, author.target)
    if not drawn:
        raise Rejected(Reason.NOT_SVG, f"every sample of the model is malformed ({len(texts)} tried)")
    return {name: once(_fitted, polygons, framed, picture) for name, polygons in drawn.items()}, named


def _fitted(polygons: Polygons, framed: FramedImage, picture: Picture) -> Candidate:
    return refine(place(polygons, framed, picture), picture)


def _traced(picture: Picture) -> Candidate:
    return refine(trace(picture), picture)


def _exact(rgba: Array) -> Result | None:
    blocks = trace_blocks(rgba)
    return None if blocks is None else _written(blocks, MODEL_FREE, TOLERANCE * FRAME / max(rgba.shape[:2]))


def _on_page(candidate: Candidate, winner: str, art: Art, picture: Picture) -> Result:
    return _written(with_margins(candidate, art), winner, picture.tolerance)


def _written(candidate: Candidate, winner: str, tolerance: float) -> Result:
    return Result(write_readable(*candidate, tolerance, note=f"vectorark: {winner}"), winner)
