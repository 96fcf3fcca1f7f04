"""What `vectorize`'s writer makes of fitted polygons: segments, the change to the picture, and time."""

import time

import numpy as np
from corpora import read_corpus
from options import corpus_parser
from spread import accepted, map_files

import vectorark
from vectorark.metrics.elements import Elements
from vectorark.polygon.readable.write import write_readable
from vectorark.polygon.rounded import count_primitives, write_rounded
from vectorark.polygon.text import parse_polygons
from vectorark.svg.reference import render_svg

SIZE = 448
FIT_TOLERANCE = 0.1


def measure(data, tolerance):
    drawing = vectorark.normalise(data)
    polygons = parse_polygons(vectorark.to_polygons(drawing, FIT_TOLERANCE))
    start = time.process_time()
    svg = write_readable(polygons, drawing.paints, drawing.page, tolerance).encode()
    seconds = time.process_time() - start
    rounded = write_rounded(polygons, drawing.paints, drawing.page).encode()
    error = np.mean((render_svg(svg, SIZE) / 255 - render_svg(rounded, SIZE) / 255) ** 2)
    return Elements(data).segments(), count_primitives(polygons), Elements(svg).segments(), error, seconds


def main():
    parser = corpus_parser(__doc__, files=50)
    parser.add_argument("--tolerance", type=float, default=0.05)
    options = parser.parse_args()
    print("| Corpus | Files | Polygons / artist | Written / artist | MSE to the polygons | Median ms |")
    for corpus in options.corpora:
        rows = accepted(map_files(measure, read_corpus(corpus, options.files), tolerance=options.tolerance))
        artist, fitted, written, errors, seconds = np.transpose(list(rows.values()))
        ratios = f"{fitted.sum() / artist.sum():.2f} | {written.sum() / artist.sum():.2f}"
        print(f"| {corpus.stem} | {len(rows)} | {ratios} | {errors.mean():.1e} | {np.median(seconds) * 1000:.0f} |")


if __name__ == "__main__":
    main()
