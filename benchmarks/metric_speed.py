"""Our metrics beside a per-image loop over CairoSVG and scikit-image, and how RQ grows with the number of elements.

python benchmarks/metric_speed.py CORPUS.zip [--files 60]

Each file is scored against its own round trip through polygons, from the SVG text to the numbers, in CPU time.
"""

import argparse
import io
import time
from pathlib import Path

import cairosvg
import numpy as np
from corpora import read_corpus
from lxml import etree
from PIL import Image
from skimage.metrics import structural_similarity

import vectorark
from vectorark.metrics.protocols import OURS
from vectorark.metrics.rasters import drawn
from vectorark.metrics.readability import SIZE, readability
from vectorark.metrics.scores import score_picture


def by_cairo(svg, size):
    png = cairosvg.svg2png(svg, output_width=size, output_height=size, background_color="white")
    return np.array(Image.open(io.BytesIO(png)).convert("RGB"))


def stock_pixels(reference, prediction):
    a, b = by_cairo(reference, OURS.size), by_cairo(prediction, OURS.size)
    difference = a / 255 - b / 255
    return structural_similarity(a, b, channel_axis=2), np.mean(difference**2), np.mean(np.abs(difference))


def stock_readability(_, prediction):
    """RQ alone: the file is drawn again without each element."""
    root, whole, shown = etree.fromstring(prediction), by_cairo(prediction, SIZE), []
    for index, element in enumerate(list(root)):
        root.remove(element)
        shown.append(not np.array_equal(by_cairo(etree.tostring(root), SIZE), whole))
        root.insert(index, element)
    return np.mean(shown)


def our_pixels(reference, prediction):
    return score_picture(drawn(reference, OURS), drawn(prediction, OURS), OURS)


def milliseconds(work, pairs):
    work(*pairs[0])
    start = time.process_time()
    for pair in pairs:
        work(*pair)
    return (time.process_time() - start) * 1000 / len(pairs)


def scattered(count, grouped):
    """Discs that overlap a few neighbours at any count, plain or in one translucent group."""
    places, radius = np.random.default_rng(0).uniform(0, 256, (count, 2)), 128 / count**0.5
    discs = "".join(
        f'<circle cx="{x:.1f}" cy="{y:.1f}" r="{radius:.1f}" fill="#{int(x) * 15:03x}"/>' for x, y in places
    )
    body = f'<g opacity=".5">{discs}</g>' if grouped else discs
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 256 256">{body}</svg>'


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--files", type=int, default=60)
    arguments, pairs = parser.parse_args(), []
    for _, svg in read_corpus(arguments.corpus, arguments.files):
        drawing = vectorark.normalise(svg)
        pairs.append((svg, vectorark.from_polygons(vectorark.to_polygons(drawing), drawing).encode()))
    for name, ours, stock in (
        ("pixel metrics", our_pixels, stock_pixels),
        ("readability", lambda _, svg: readability(svg), stock_readability),
    ):
        own, other = milliseconds(ours, pairs), milliseconds(stock, pairs)
        print(f"{name}: {own:.1f} ms a file, against {other:.1f}: {other / own:.1f}x")
    for grouped in False, True:
        each = (f"{milliseconds(readability, [(scattered(n, grouped),)]) / n:.2f} at {n}" for n in (10, 100, 1000))
        print(f"ms an element{', in a translucent group' * grouped}:", ", ".join(each))


if __name__ == "__main__":
    main()
