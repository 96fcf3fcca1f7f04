"""The model-free vectorizer beside VTracer: fidelity, segments and time.

python benchmarks/vectorize.py CORPUS.zip... [--files N] [--inputs clean damaged cairo] [--sheets FOLDER]

A corpus's top folders are its tiers. Every result is scored against the original, drawn by resvg at 448 px on white.
"""

import argparse
import time
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
from corpora import read_corpus
from PIL import Image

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
WARM_UP = b'<svg viewBox="0 0 4 4"><circle cx="2" cy="2" r="1"/><path d="M2 2h2v2"/></svg>'
SYSTEMS = {"vectorark": vectorark.vectorize, "vtracer": vtracer_svg}


def drawn(svg, size=OURS.size):
    return rasters.drawn(svg, OURS._replace(size=size))


def measure(system, image, original):
    start = time.process_time()
    svg = system(image).encode()
    seconds = time.process_time() - start
    picture = drawn(svg)
    return svg, (ssim(original, picture), mse(original, picture), Elements(svg).segments(), seconds)


def enlarged(svg, image, results):
    """The original, the input and each result: whole, and below that their middle third at three times the size."""
    large = [drawn(svg, 1344), cv2.resize(image, (1344, 1344), interpolation=cv2.INTER_NEAREST)]
    large += [drawn(result, 1344) for result in results]
    whole = [cv2.resize(picture, (448, 448), interpolation=cv2.INTER_AREA) for picture in large]
    return Image.fromarray(np.vstack([np.hstack(whole), np.hstack([picture[448:896, 448:896] for picture in large])]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--files", type=int)
    parser.add_argument("--inputs", nargs="+", choices=INPUTS, default=list(INPUTS))
    parser.add_argument("--sheets", type=Path)
    arguments = parser.parse_args()
    vectorark.vectorize(input_of(WARM_UP, "damaged"))
    rows = defaultdict(list)
    for corpus in arguments.corpora:
        for name, svg in read_corpus(corpus, arguments.files):
            try:
                original, artist = drawn(svg), Elements(svg).segments()
                images = {kind: input_of(svg, **INPUTS[kind]) for kind in arguments.inputs}
            except (vectorark.Rejected, ValueError):
                print(f"{name} cannot be drawn")
                continue
            for kind, image in images.items():
                results = {system: measure(run, image, original) for system, run in SYSTEMS.items()}
                for system, (_, scores) in results.items():
                    tier = Path(corpus.stem, *Path(name).parts[:-1][:1])
                    rows[kind, str(tier), system].append((*scores, max(artist, 1)))
                if arguments.sheets:
                    arguments.sheets.mkdir(exist_ok=True)
                    sheet = enlarged(svg, image, [result for result, _ in results.values()])
                    sheet.save(arguments.sheets / f"{Path(name).stem}-{kind}.png")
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
