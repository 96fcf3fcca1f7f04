"""How well and how fast paint and order are recovered for the artist's own shapes, shuffled, as polygon text."""

import random
import time

import cv2
import numpy as np
from corpora import read_corpus
from options import corpus_parser
from spread import accepted, map_files

from vectorark.evaluation.inputs import input_of
from vectorark.metrics.fidelity import mse, ssim
from vectorark.metrics.protocols import OURS
from vectorark.metrics.scores import picture_of
from vectorark.polygon.polygonise import polygonise
from vectorark.polygon.rounded import write_rounded
from vectorark.polygon.text import parse_polygons, write_polygons
from vectorark.recover.candidate import moved
from vectorark.recover.recovery import recover
from vectorark.svg import affine
from vectorark.svg.frame import framed
from vectorark.svg.normalise import normalise
from vectorark.svg.reference import render_svg
from vectorark.svg.write import write_svg


def rgba_of(svg, kind):
    if kind == "transparent":
        return render_svg(svg.encode(), OURS.size)
    return cv2.cvtColor(input_of(svg.encode(), "damaged" if kind == "damaged" else "clean"), cv2.COLOR_RGB2RGBA)


def measure(data, kind, jitter):
    """SSIM, MSE, the SSIM of the same polygons with their true paint and order, and seconds of CPU."""
    drawing = framed(normalise(data))
    svg, lines = write_svg(drawing), polygonise(drawing).text.splitlines()
    if jitter:
        rng = np.random.default_rng(0)
        lines = [shifted(line, rng.normal(0, jitter, 2)) for line in lines]
    true = picture_of(write_rounded(parse_polygons("\n".join(lines)), drawing.paints))
    random.Random(0).shuffle(lines)
    polygons, rgba, reference = parse_polygons("\n".join(lines)), rgba_of(svg, kind), picture_of(svg)
    start = time.process_time()
    recovered = recover(polygons, rgba)
    seconds = time.process_time() - start
    picture = picture_of(write_rounded(*recovered))
    return ssim(reference, picture), mse(reference, picture), ssim(reference, true), seconds


def shifted(line, offset):
    return write_polygons(moved(parse_polygons(line), affine.translation(*offset)))


def report(corpus, options):
    rows = accepted(map_files(measure, read_corpus(corpus, options.files), kind=options.input, jitter=options.jitter))
    similarities, errors, ceilings, seconds = np.array(list(rows.values())).T
    print(
        f"{corpus.stem}: {len(rows)} drawings, SSIM {similarities.mean():.4f} (least {similarities.min():.4f}; "
        f"true paint {ceilings.mean():.4f}), MSE {errors.mean():.5f}, ms of CPU: mean {seconds.mean() * 1000:.0f}, "
        f"99th percentile {np.quantile(seconds, 0.99) * 1000:.0f}, most {seconds.max() * 1000:.0f}"
    )
    for name in sorted(rows, key=lambda name: rows[name][0] - rows[name][2])[: options.worst]:
        print(f"  {name}: SSIM {rows[name][0]:.4f}, true paint {rows[name][2]:.4f}")


def main():
    parser = corpus_parser(__doc__, files=200)
    parser.add_argument("--input", choices=["white", "transparent", "damaged"], default="white")
    parser.add_argument("--jitter", type=float, default=0, help="move each shape at random, by this deviation")
    parser.add_argument("--worst", type=int, default=0, help="name the files that lose most against their true paint")
    options = parser.parse_args()
    for corpus in options.corpora:
        report(corpus, options)


if __name__ == "__main__":
    main()
