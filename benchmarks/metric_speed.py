"""Our metrics beside a per-image loop over CairoSVG and scikit-image, and how RQ grows with the number of elements.

Each file is scored against its own round trip through polygons, from the SVG text to the numbers, in CPU time.
"""

import io
import time
from contextlib import suppress

import cairosvg
import numpy as np
from corpora import read_corpus
from lxml import etree
from options import corpus_parser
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


def round_trips(corpus, files):
    for _, svg in read_corpus(corpus, files):
        with suppress(vectorark.Rejected):
            drawing = vectorark.normalise(svg)
            yield svg, vectorark.from_polygons(vectorark.to_polygons(drawing), drawing).encode()


def compare(corpus, pairs):
    for name, ours, stock in (
        ("pixel metrics", our_pixels, stock_pixels),
        ("readability", lambda _, svg: readability(svg), stock_readability),
    ):
        own, other = milliseconds(ours, pairs), milliseconds(stock, pairs)
        print(f"{corpus.stem}, {name}: {own:.1f} ms a file, against {other:.1f}: {other / own:.1f}x")


def time_learned(pairs):
    """Two pictures a pair go through the network. One is inverted, since LPIPS passes over a pair that is equal."""
    import torch

    from vectorark.metrics.dino import dino_features
    from vectorark.metrics.lpips import lpips

    torch.set_num_threads(1)
    pictures = [(drawn(reference, OURS), 255 - drawn(prediction, OURS)) for reference, prediction in pairs]
    for name, work in ("LPIPS", lambda a, b: lpips([a], [b])), ("DINO", lambda a, b: dino_features([a, b])):
        print(f"{name}: {milliseconds(work, pictures) / 2:.0f} ms a picture")


def main():
    parser = corpus_parser(__doc__, files=60)
    parser.add_argument("--learned", action="store_true", help="also time LPIPS and DINO, which are downloaded")
    options = parser.parse_args()
    for corpus in options.corpora:
        compare(corpus, pairs := list(round_trips(corpus, options.files)))
    for grouped in False, True:
        each = (f"{milliseconds(readability, [(scattered(n, grouped),)]) / n:.2f} at {n}" for n in (10, 100, 1000))
        print(f"ms an element{', in a translucent group' * grouped}:", ", ".join(each))
    if options.learned:
        time_learned(pairs[:4])


if __name__ == "__main__":
    main()
