"""Which rule picks the best candidate, judged against the clean original.

The samples are not a model's. They are the true polygons with faults of the kinds that models make, and then go the
way of a model's samples: recovery, placing and refinement. A table that exists is reported again without measuring.
"""

from pathlib import Path

import cv2
import numpy as np
from corpora import read_corpus
from options import corpus_parser
from recovery import shifted
from tqdm import tqdm

from vectorark.evaluation.inputs import DAMAGED_SIZE, damaged
from vectorark.inference.choice import costs, pixel_error
from vectorark.inference.options import RULES, Rule
from vectorark.inference.placing import place
from vectorark.metrics.dino import dino_features, dino_similarity
from vectorark.metrics.fidelity import mse, ssim
from vectorark.metrics.scores import picture_of
from vectorark.model.grammar import closed
from vectorark.polygon.polygonise import polygonise
from vectorark.polygon.rounded import count_primitives, write_rounded
from vectorark.polygon.text import count_tokens, parse_polygons, write_polygons
from vectorark.raster.framing import frame_image
from vectorark.raster.params import ViewParams
from vectorark.recover.candidate import moved
from vectorark.recover.picture import examine
from vectorark.recover.refine import refine
from vectorark.rejection import Rejected
from vectorark.svg import affine
from vectorark.svg.drawing import FRAME
from vectorark.svg.frame import framed
from vectorark.svg.normalise import normalise
from vectorark.svg.write import write_svg
from vectorark.tracing.trace import trace

MAX_TOKENS = 8192
# What a rule sees, then how the candidate compares with the clean original.
SIMILARITY, ERROR, SIZE, SSIM, MSE, DINO, SEGMENTS = range(7)
TRIED = [Rule(1, 0, 0), *(Rule(dino, 1, size) for dino in (0, 1) for size in (0, 0.5, 1))]


def faulty(text, rng):
    """Every sample is jittered. Each of the other faults strikes about one sample in four."""
    shapes = text.split("\n")
    if rng.random() < 0.25 and len(shapes) > 1:
        del shapes[rng.integers(len(shapes))]
    if rng.random() < 0.25:
        index = rng.integers(len(shapes))
        shapes[index] = shifted(shapes[index], rng.normal(0, 3, 2))
    if rng.random() < 0.25:
        index = rng.integers(len(shapes))
        shapes[index:index] = [shifted(shapes[index], rng.normal(0, 0.5, 2)) for _ in range(rng.integers(1, 5))]
    polygons = parse_polygons("\n".join(shapes))
    noise = rng.normal(0, np.exp(rng.uniform(np.log(0.1), np.log(1.5))), polygons.vertices.shape)
    polygons.vertices[:, :2] += noise[:, :2]
    polygons.vertices[:, 2] = np.where(polygons.vertices[:, 2] > 0, abs(polygons.vertices[:, 2] + noise[:, 2]), -1)
    text = write_polygons(polygons)
    return closed(text[: int(len(text) * rng.uniform(0.6, 1))]) if rng.random() < 0.25 else text


def shrunk(clean):
    return cv2.resize(clean, (DAMAGED_SIZE, DAMAGED_SIZE), interpolation=cv2.INTER_AREA)


def measure(rgb, clean, truth, texts, segments):
    """One row for the model-free candidate, then one for each text."""
    picture = examine(cv2.cvtColor(rgb, cv2.COLOR_RGB2RGBA))
    view = frame_image(picture.pixels, ViewParams())
    to_view = affine.compose(affine.inverse(view.from_frame), affine.scaling(picture.scale * len(rgb) / FRAME))
    samples = [place(moved(parse_polygons(text), to_view), view, picture) for text in texts]
    candidates = [refine(candidate, picture) for candidate in (trace(picture), *samples)]
    renders = [picture_of(write_rounded(*candidate)) for candidate in candidates]
    features = dino_features(renders)
    seen = truth if rgb is clean else dino_features([rgb])[0]
    for candidate, render, feature in zip(candidates, renders, features, strict=True):
        size = count_primitives(candidate.polygons)
        fidelity = ssim(clean, render), mse(clean, render), dino_similarity(truth, feature)
        yield dino_similarity(seen, feature), pixel_error(candidate, picture), size, *fidelity, size / segments


def measure_files(files, samples):
    """(drawings, clean and damaged, candidates, columns)"""
    rng, table = np.random.default_rng(0), []
    for _, data in tqdm(files, disable=None):
        try:
            drawing = framed(normalise(data))
            text = polygonise(drawing).text
            clean = picture_of(write_svg(drawing))
            if count_tokens(text) <= MAX_TOKENS:
                truth, segments = dino_features([clean])[0], count_primitives(parse_polygons(text)) + 4  # the page's
                inputs = [(rgb, [faulty(text, rng) for _ in range(samples)]) for rgb in (clean, damaged(shrunk(clean)))]
                table.append([list(measure(rgb, clean, truth, texts, segments)) for rgb, texts in inputs])
        except Rejected:
            continue
    return np.array(table)


def picked(cases, rule):
    best = costs(cases[..., SIMILARITY], cases[..., ERROR], cases[..., SIZE], rule).argmin(axis=1)
    return cases[np.arange(len(cases)), best]


def report(cases):
    """The last column is the gain in SSIM over the paper's rule, with its standard error."""
    paper = picked(cases, RULES["dino"])
    named = {f"dino {rule.dino} error {rule.error} size {rule.size}": picked(cases, rule) for rule in TRIED}
    for name, rows in ({"first": cases[:, 0]} | named).items():
        means, gain = rows.mean(axis=0), rows[:, SSIM] - paper[:, SSIM]
        print(
            f"  {name:28} SSIM {means[SSIM]:.4f}  MSE {means[MSE]:.5f}  DINO {means[DINO]:.4f}  "
            f"segments {means[SEGMENTS]:.2f}x  {gain.mean():+.4f} ± {gain.std(ddof=1) / len(gain) ** 0.5:.4f}"
        )


def main():
    parser = corpus_parser(__doc__, files=7)
    parser.add_argument("--samples", type=int, default=5)
    parser.add_argument("--table", type=Path, help="a .npy file that keeps the measurements")
    options = parser.parse_args()
    if options.table and options.table.exists():
        table = np.load(options.table)
    else:
        files = [file for corpus in options.corpora for file in read_corpus(corpus, options.files)]
        table = measure_files(files, options.samples)
        if options.table:
            np.save(options.table, table)
    for index, kind in enumerate(("clean", "damaged")):
        for first, pool in (1, "samples only"), (0, "with the model-free candidate, which is the first"):
            print(f"{len(table)} drawings, {kind}, {pool}")
            report(table[:, index, first:])


if __name__ == "__main__":
    main()
