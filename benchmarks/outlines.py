"""How well outlines line up with their targets, how many views are kept, and where the time goes, by tracer."""

import json
import time
from collections import Counter
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from unittest.mock import patch

import cv2
import numpy as np
from corpora import read_corpus
from options import corpus_parser
from scipy.spatial import KDTree
from sheets import write_sheet

from vectorark.pipeline import examples
from vectorark.polygon.polygonise import DEFAULT_TOLERANCE, polygonise
from vectorark.polygon.rounded import write_rounded
from vectorark.polygon.text import parse_polygons
from vectorark.raster import outline, views
from vectorark.raster.params import OUTLINE_SIZE, ViewParams
from vectorark.rejection import Rejected
from vectorark.svg.geometry.rasterise import rasterise
from vectorark.svg.normalise import normalise
from vectorark.svg.reference import render_svg

STEPS = {
    "refit": (views, "polygonise"),
    "rasterise": (views, "rasterise"),
    "page and blur": (views, "degraded"),
    "regions": (outline, "find_regions"),
    "tracer": (outline, "trace_cracks", "trace_boundaries", "trace_canny"),
    "stroke": (outline, "_stroke"),
    "check": (views, "mismatch"),
    "png": (views, "encode_png"),
    "row": (examples, "example_of"),
}
ZOOM = 4
PLAIN_EDGE = 36


def sample(corpus, rows):
    """(name, drawing, fit) for a seeded sample of a zip or a folder, without the files that earlier stages reject."""
    for name, data in read_corpus(corpus, rows):
        with suppress(Rejected):
            drawing = normalise(data)
            yield name, drawing, polygonise(drawing, DEFAULT_TOLERANCE)


@contextmanager
def timing():
    seconds, calls = Counter(), Counter()

    def timed(step, function):
        def call(*arguments):
            start = time.process_time()
            try:
                return function(*arguments)
            finally:
                seconds[step] += time.process_time() - start
                calls[step] += 1

        return call

    with ExitStack() as stack:
        for step, (module, *names) in STEPS.items():
            for name in names:
                stack.enter_context(patch.object(module, name, timed(step, getattr(module, name))))
        yield seconds, calls


def make_views(rows, tracer):
    kept, params = {}, ViewParams(tracer=tracer)
    for seed, (name, drawing, fit) in enumerate(rows):
        with suppress(Rejected):
            kept[name] = views.make_view(drawing, fit, seed, True, params, DEFAULT_TOLERANCE, 10**9)
            examples.example_of(kept[name])
    return kept


def decoded(view):
    return cv2.imdecode(np.frombuffer(view.image, np.uint8), cv2.IMREAD_GRAYSCALE)


def target_edges(view):
    """Points on the visible edges of the target text, in outline pixels, and each one's contrast. resvg draws them."""
    svg = write_rounded(parse_polygons(view.polygons), view.drawing.paints)
    picture = render_svg(svg.replace("<svg", '<svg shape-rendering="crispEdges"', 1).encode(), ZOOM * OUTLINE_SIZE)
    words = picture.view(np.uint32)[..., 0]
    y, x = np.nonzero((words[1:, 1:] != words[:-1, :-1]) | (words[1:, :-1] != words[:-1, 1:]))
    block = np.stack([picture[y, x], picture[y + 1, x], picture[y, x + 1], picture[y + 1, x + 1]])
    return (np.stack([x, y], axis=1) + 1) / ZOOM, np.ptp(block, axis=0).sum(axis=1)


def centre_line(image):
    """Points along the middle of the lines: the centre of the ink around each of the darkest pixels."""
    ink, offsets = 255.0 - image, np.tile(np.arange(-2.0, 3.0), (5, 1))
    y, x = np.nonzero(image < 32)
    total, right, down = (cv2.filter2D(ink, -1, weights)[y, x] for weights in (np.ones((5, 5)), offsets, offsets.T))
    return np.stack([x + right / total, y + down / total], axis=1) + 0.5


def errors(view, target):
    """The vectors from the outline to the target, and the distances from the target's plain edges to the outline."""
    (edges, contrasts), line = target, centre_line(decoded(view))
    return edges[KDTree(edges).query(line)[1]] - line, KDTree(line).query(edges[contrasts >= PLAIN_EDGE])[0]


def alignment(measured):
    vectors, back = (np.concatenate(part) for part in zip(*measured, strict=True))
    distances = np.hypot(*vectors.T)
    return {
        "mean px": round(distances.mean(), 3),
        "99th percentile px": round(np.percentile(distances, 99), 2),
        "over half a px": round((distances > 0.5).mean(), 4),
        "shift px": vectors.mean(axis=0).round(3).tolist(),
        "edges within 2 px": round((back <= 2).mean(), 4),
    }


def tile(name, view):
    """The picture as it was traced, beside its outline."""
    picture = cv2.resize(views.degraded(rasterise(view.drawing, view.resolution), view.blur), (OUTLINE_SIZE,) * 2)
    caption = f"{Path(name).stem[:40]}  {view.resolution} px  blur {view.blur}  {view.rotation} deg  x{view.scale}"
    return caption, np.hstack([picture, cv2.cvtColor(decoded(view), cv2.COLOR_GRAY2RGB)])


def build(rows, tracer):
    """The views that are kept, and what they cost."""
    make_views(rows[:20], tracer)  # loads the compiled code
    with timing() as (seconds, calls):
        start = time.process_time()
        kept = make_views(rows, tracer)
        total = time.process_time() - start
    steps = {**seconds, "the rest": total - seconds.total(), "all but refit": total - seconds["refit"]}
    return kept, {
        "drawings": len(rows),
        "rejected": [name for name, _, _ in rows if name not in kept],
        "retries": calls["rasterise"] - len(rows),
        "CPU ms a view": {step: round(1e3 * spent / len(rows), 2) for step, spent in steps.items()},
    }


def recipe(view):
    return view and (view.rotation, view.scale, view.resolution, view.blur)


def measure(corpus, count, aligned, tracers, sheets):
    """Tracers are compared on the views that all of them made from the same picture."""
    rows = list(sample(corpus, count))
    built = {tracer: build(rows, tracer) for tracer in tracers}
    first = built[tracers[0]][0]
    shared = [
        name for name in first if all(recipe(kept.get(name)) == recipe(first[name]) for kept, _ in built.values())
    ]
    targets = {name: target_edges(first[name]) for name in shared[:aligned]}
    for tracer, (kept, report) in built.items():
        measured = {name: errors(kept[name], target) for name, target in targets.items()}
        for kind, blurred in (("clean", False), ("degraded", True)):
            if chosen := [error for name, error in measured.items() if bool(kept[name].blur) == blurred]:
                report[kind] = alignment(chosen)
        if sheets and measured:
            worst = sorted(measured, key=lambda name: -(measured[name][1] > 2).mean())
            for suffix, names in (("sample", shared), ("worst", worst)):
                tiles = [tile(name, kept[name]) for name in names[:8]]
                write_sheet(sheets / f"{corpus.stem}-{tracer}-{suffix}.png", tiles, columns=2)
        yield {"corpus": corpus.stem, "tracer": tracer} | report


def main():
    parser = corpus_parser(__doc__, files=300, sheets=True)
    parser.add_argument("--aligned", type=int, default=60, help="how many of them are measured against resvg")
    parser.add_argument("--tracers", nargs="+", choices=outline.TRACERS, default=["cracks", "vtracer"])
    options = parser.parse_args()
    cv2.setNumThreads(1)
    for corpus in options.corpora:
        for report in measure(corpus, options.files, options.aligned, options.tracers, options.sheets):
            print(json.dumps(report), flush=True)


if __name__ == "__main__":
    main()
