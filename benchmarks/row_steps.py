"""Where the row functions spend their CPU time, for build_speed.py. They run again here, with a clock on each step."""

import os
import runpy
import time
from collections import Counter
from contextlib import ExitStack, chdir
from importlib import import_module
from pathlib import Path
from unittest.mock import patch

import cv2

from vectorark.rejection import Rejected
from vectorark.settings import load_settings
from vectorark.tables.shards import get_columns, read_manifest, rows_of
from vectorark.tables.store import Store

EVERY = 4  # shards
# Each function, as the module that calls it knows it. A step's time leaves out that of the steps inside it.
STEPS = {
    "read the SVG": ["svg.normalise.read_scene"],
    "put it in normal form": ["svg.normalise.assemble"],
    "resvg's render": ["svg.check.render_page"],
    "our render, and the comparison": ["svg.normalise.mismatch"],
    "fit": ["polygon.polygonise._fit"],
    "check the fit": ["polygon.polygonise.contour_distances", "polygon.polygonise._wrong_spot"],
    "draw and degrade": ["raster.views.rasterise", "raster.views.degraded"],
    "trace and outline": ["raster.views.outline_of"],
    "check the outline": ["raster.views.mismatch"],
    "encode the PNG": ["raster.views.encode_png"],
}


class Clock:
    def __init__(self) -> None:
        self.seconds, self.inside = Counter(), [0.0]

    def timed(self, step: str, function):
        def call(*arguments, **keywords):
            self.inside.append(0.0)
            begun = time.process_time()
            try:
                return function(*arguments, **keywords)
            finally:
                whole = time.process_time() - begun
                self.seconds[step] += whole - self.inside.pop()
                self.inside[-1] += whole

        return call


def shares_of_steps(project: Path) -> dict[str, dict[str, float]]:
    """For each stage of a built project, each step's share of the time of all the row functions."""
    cv2.setNumThreads(1)
    with chdir(project), patch.dict(os.environ, VECTORARK_STORE=""):
        spent = {stage: _run(stage, folders, params) for stage, (folders, params) in _stages().items()}
    total = sum(seconds.total() for seconds in spent.values())
    return {stage: {step: each / total for step, each in seconds.most_common()} for stage, seconds in spent.items()}


def _stages() -> dict:
    settings = load_settings()
    ingested = [shard for name in sorted(settings.sources) for shard in read_manifest(f"data/ingested/{name}")]
    drawings, polygons, curated = (read_manifest(f"data/{name}") for name in ("normalised", "polygons", "curated"))
    tolerance, max_tokens = settings.polygonise.tolerance, settings.curate.max_tokens
    return {
        "normalise": ([ingested], ()),
        "polygonise": ([drawings], (tolerance,)),
        "curate": ([drawings, polygons], (settings.curate,)),
        "render": ([drawings, polygons, curated], (settings.render, tolerance, max_tokens)),
    }


def _run(stage: str, outputs: list, params: tuple) -> Counter:
    function, rows, clock = runpy.run_path(f"stages/{stage}.py")[f"{stage}_row"], [], Clock()
    kind = function.__annotations__["row"]
    for versions in list(zip(*outputs, strict=True))[::EVERY]:
        columns = get_columns(Store.of_project(), [shard.digest for shard in versions])
        rows += [kind(*row) for *row, reason in rows_of(columns, [*kind._fields, "reason"]) if not reason]
    _apply(function, rows[::50], params)  # loads the kernels
    with ExitStack() as patches:
        for step, names in STEPS.items():
            for module, _, name in (name.rpartition(".") for name in names):
                caller = import_module(f"vectorark.{module}")
                patches.enter_context(patch.object(caller, name, clock.timed(step, getattr(caller, name))))
        _apply(clock.timed("the rest", function), rows, params)
    return clock.seconds


def _apply(function, rows: list, params: tuple) -> None:
    for row in rows:
        try:
            function(row, *params)
        except Rejected:
            continue
