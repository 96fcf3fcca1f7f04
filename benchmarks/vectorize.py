"""The model-free vectorizer beside VTracer: fidelity, segments and time.

A corpus's top folders are its tiers. Every result is scored against the original, drawn by resvg at 448 px on white.
"""

import time
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
from corpora import read_corpus
from options import corpus_parser
from sheets import write_sheet
from spread import map_files

import vectorark
from vectorark.evaluation.inputs import input_of
from vectorark.metrics import rasters
from vectorark.metrics.elements import Elements
from vectorark.metrics.fidelity import mse, ssim
from vectorark.metrics.protocols import OURS
from vectorark.raster.trace import vtracer_svg

# CairoSVG is given the file as it is, and no file is left out for being drawn otherwise.
INPUTS = {
    "clean": {"kind": "clean"},
    "damaged": {"kind": "damaged"},
    "cairo": {"kind": "clean", "renderer": "cairosvg"},
}
SYSTEMS = {"vectorark": vectorark.vectorize, "vtracer": vtracer_svg}


def drawn(svg, size=OURS.size):
    return rasters.drawn(svg, OURS._replace(size=size))


def measure(system, image, original, artist):
    start = time.process_time()
    svg = system(image).encode()
    seconds = time.process_time() - start
    picture = drawn(svg)
    return svg, (ssim(original, picture), mse(original, picture), Elements(svg).segments(), seconds, artist)


def compare(svg, kinds):
    """For each kind of input and each system: its SVG, and its scores followed by the artist's count of segments."""
    try:
        original, artist = drawn(svg), max(Elements(svg).segments(), 1)
        images = {kind: input_of(svg, **INPUTS[kind]) for kind in kinds}
    except ValueError as error:
        raise vectorark.Rejected(vectorark.Reason.NOT_SVG, str(error)) from None
    return {
        kind: {name: measure(system, image, original, artist) for name, system in SYSTEMS.items()}
        for kind, image in images.items()
    }


def tiles_of(svg, kind, results):
    """The original, the input and each result: whole, and below that their middle third at three times the size."""
    image = cv2.resize(input_of(svg, **INPUTS[kind]), (1344, 1344), interpolation=cv2.INTER_NEAREST)
    large = {"original": drawn(svg, 1344), "input": image}
    large |= {system: drawn(result, 1344) for system, (result, _) in results.items()}
    whole = [(name, cv2.resize(picture, (448, 448), interpolation=cv2.INTER_AREA)) for name, picture in large.items()]
    return whole + [(name, picture[448:896, 448:896]) for name, picture in large.items()]


def main():
    parser = corpus_parser(__doc__, sheets=True)
    parser.add_argument("--inputs", nargs="+", choices=INPUTS, default=list(INPUTS))
    options = parser.parse_args()
    rows = defaultdict(list)
    for corpus in options.corpora:
        files = dict(read_corpus(corpus, options.files))
        for name, outcome in map_files(compare, list(files.items()), kinds=options.inputs):
            if isinstance(outcome, vectorark.Rejected):
                print(f"{name} is left out: {outcome}")
                continue
            for kind, results in outcome.items():
                for system, (_, scores) in results.items():
                    rows[kind, str(Path(corpus.stem, *Path(name).parts[:-1][:1])), system].append(scores)
                if options.sheets:
                    sheet = options.sheets / f"{Path(name).stem}-{kind}.png"
                    write_sheet(sheet, tiles_of(files[name], kind, results), columns=4)
    print(
        "input, tier, system: files, SSIM, MSE, segments over the artist's (in all; mean a file), CPU ms (median; most)"
    )
    for key, scores in sorted(rows.items()):
        similarity, error, segments, seconds, artist = np.array(scores).T
        print(
            f"{', '.join(key):40}{len(scores):4}  {similarity.mean():.4f}  {error.mean():.5f}"
            f"{segments.sum() / artist.sum():7.2f}{(segments / artist).mean():6.2f}"
            f"{np.median(seconds) * 1000:6.0f}{seconds.max() * 1000:6.0f}"
        )


if __name__ == "__main__":
    main()
