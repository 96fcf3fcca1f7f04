"""The ways of turning a picture into SVG code that the study compares."""

from collections.abc import Callable

import numpy as np

from vectorark.api import vectorize
from vectorark.kernels import Array
from vectorark.model.extra import require_train_extra
from vectorark.raster.trace import vtracer_svg
from vectorark.understanding.params import StudyParams

Writer = Callable[[Array], str]


def writers_of(params: StudyParams) -> dict[str, Writer]:
    plain: dict[str, Writer] = {"vectorize": vectorize, "vtracer": vtracer_svg, "vtracer_flat": _traced_flat}
    return {name: _generator(params) if name == "readable" else plain[name] for name in params.writers}


def _traced_flat(picture: Array) -> str:
    """At its defaults VTracer spends 50,000 tokens on the blurred edges. This is short enough for a small model."""
    return vtracer_svg(np.where(picture < 128, 0, 255).astype(np.uint8), mode="polygon")


def _generator(params: StudyParams) -> Writer:
    require_train_extra("the readable-SVG generator", "take `readable` out of `writers`", ("torch", "safetensors"))
    from vectorark.model.readable.checkpoint import load
    from vectorark.model.readable.generate import generate

    model = load(params.checkpoint)
    return lambda picture: generate(model, [picture], seed=params.questions.seed)[0]
