"""Precision and recall of near-duplicate search, on copies planted among the files of some corpora.

Each copy is an SVG file that goes through `normalise` like any other. A pair of a copy and a file counts as right only
if the file is the copy's original or has exactly its fingerprint, so drawings that a corpus itself holds twice, with
small changes, count against precision. The sheet shows a sample of those unplanted pairs.
"""

import random
import re
import time
from contextlib import suppress
from dataclasses import replace

import cairosvg
import numpy as np
from corpora import read_corpus
from options import corpus_parser
from picosvg.svg import SVG
from sheets import write_sheet
from spread import accepted, map_files

from vectorark.pipeline.curate import signature_of
from vectorark.pipeline.fingerprint import fingerprint
from vectorark.pipeline.near import near_pairs
from vectorark.polygon.polygonise import polygonise
from vectorark.polygon.rounded import write_rounded
from vectorark.polygon.text import parse_polygons
from vectorark.rejection import Rejected
from vectorark.svg.geometry.rasterise import over, rasterise
from vectorark.svg.normalise import normalise
from vectorark.svg.write import write_svg


def wrapped(drawing, transform):
    """On a larger page, so that nothing is cut off."""
    inside = re.sub(r"</?svg[^>]*>", "", write_svg(drawing))
    page = 'xmlns="http://www.w3.org/2000/svg" viewBox="-64 -64 256 256"'
    return f'<svg {page}><g transform="{transform}">{inside}</g></svg>'


def recoloured(data, drawing, generator):
    colours = {}
    return re.sub(
        "#[0-9a-f]{3,6}",
        lambda old: colours.setdefault(old[0], f"#{generator.randrange(2**24):06x}"),
        write_svg(drawing),
    )


def each_shape_recoloured(data, drawing, generator):
    return re.sub("#[0-9a-f]{3,6}", lambda _: f"#{generator.randrange(2**24):06x}", write_svg(drawing))


def through_cairo(data, drawing, generator):
    return cairosvg.svg2svg(data, output_width=200, output_height=200).decode()


def through_picosvg(data, drawing, generator):
    """Strokes become fills."""
    return SVG.fromstring(wrapped(drawing, "scale(1)")).topicosvg(ndigits=2).tostring()


def refitted(data, drawing, generator):
    return write_rounded(parse_polygons(polygonise(drawing).text), drawing.paints)


def displaced(drawing, offsets):
    geometry = drawing.geometry
    return wrapped(replace(drawing, geometry=geometry._replace(segments=geometry.segments + offsets)), "scale(1)")


def whole_numbers(data, drawing, generator):
    """Every coordinate rounded to 1/128 of the picture."""
    return displaced(drawing, drawing.geometry.segments.round() - drawing.geometry.segments)


def moved_and_resized(data, drawing, generator):
    x, y, scale = generator.uniform(-20, 20), generator.uniform(-20, 20), generator.uniform(0.5, 1.2)
    return wrapped(drawing, f"translate({x} {y}) scale({scale})")


def one_shape_moved(data, drawing, generator):
    """By 1% of the picture."""
    geometry, angle = drawing.geometry, generator.uniform(0, 2 * np.pi)
    shape = generator.randrange(geometry.shapes)
    first, last = geometry.contour_starts[geometry.shape_starts[shape : shape + 2]]
    offsets = np.zeros_like(geometry.segments)
    offsets[first:last] = 1.2 * np.cos(angle), 1.2 * np.sin(angle)
    return displaced(drawing, offsets)


def turned_1_degree(data, drawing, generator):
    return wrapped(drawing, f"rotate({generator.choice([-1, 1])} 64 64)")


def stretched_2_percent(data, drawing, generator):
    return wrapped(drawing, f"scale(1 {generator.choice([0.98, 1.02])})")


def turned_3_degrees(data, drawing, generator):
    return wrapped(drawing, f"rotate({generator.choice([-3, 3])} 64 64)")


CHANGES = (
    *(recoloured, each_shape_recoloured),
    *(through_cairo, through_picosvg, refitted, whole_numbers),
    *(moved_and_resized, one_shape_moved, turned_1_degree, stretched_2_percent, turned_3_degrees),
)


def read_files(corpora, count):
    files = {f"{corpus.stem}/{name}": data for corpus in corpora for name, data in read_corpus(corpus, count)}
    drawings = accepted(map_files(normalise, list(files.items())))
    return [(name.removesuffix(".svg"), files[name], drawing) for name, drawing in drawings.items()]


def plant(files, change, count):
    """(the original's index, the copy). A copy that the exporter or `normalise` refuses is left out."""
    generator, copies = random.Random(change.__name__), []
    for index in generator.sample(range(len(files)), min(count, len(files))):
        with suppress(Rejected, ValueError):
            copies.append((index, normalise(change(*files[index][1:], generator).encode())))
    return copies


def is_duplicate(*drawings):
    with suppress(Rejected):
        return len({signature_of(polygonise(one).text, one.paints) for one in drawings}) == 1
    return False


def tiles_of(files, pairs):
    pairs = random.Random(0).sample(pairs, len(pairs))
    pairs = list({first: (first, second) for first, second in pairs}.values())  # or one large family fills the sheet
    for pair in sorted(random.Random(0).sample(pairs, min(len(pairs), 96))):
        names, _, drawings = zip(*(files[index] for index in pair), strict=True)
        pictures = [over(rasterise(drawing, 128), (210, 210, 210)) for drawing in drawings]
        yield ", ".join(name[-24:] for name in names), np.hstack(pictures)


def main():
    parser = corpus_parser(__doc__, sheets=True)
    parser.add_argument("--planted", type=int, default=200, help="copies of each kind")
    options = parser.parse_args()

    files = read_files(options.corpora, options.files)
    fingerprint(files[0][2])
    start = time.process_time()
    prints = [fingerprint(drawing) for _, _, drawing in files]
    print(f"{len(files):,} drawings, {1000 * (time.process_time() - start) / len(files):.2f} ms a fingerprint")
    print(f"{'copy':24}{'planted':>8}{'recall':>8}{'precision':>10}{'recall with signatures':>24}")
    for change in CHANGES:
        copies = plant(files, change, options.planted)
        pairs = near_pairs([fingerprint(copy) for _, copy in copies], prints).tolist()
        found = {copy for copy, file in pairs if copies[copy][0] == file}
        missed = [copies[copy] for copy in range(len(copies)) if copy not in found]
        signed = sum(is_duplicate(files[file][2], copy) for file, copy in missed)
        recall, with_signatures = len(found) / len(copies), (len(found) + signed) / len(copies)
        precision = sum(prints[copies[copy][0]] == prints[file] for copy, file in pairs) / max(len(pairs), 1)
        name = change.__name__.replace("_", " ")
        print(f"{name:24}{len(copies):8}{recall:8.1%}{precision:10.1%}{with_signatures:24.1%}")

    pairs = [(a, b) for a, b in near_pairs(prints, prints).tolist() if a < b and prints[a] != prints[b]]
    print(f"{len(pairs):,} unplanted pairs with unequal fingerprints, among {len(np.unique(pairs)):,} drawings")
    if options.sheets:
        write_sheet(options.sheets / "near-duplicates.png", list(tiles_of(files, pairs)), columns=8)


if __name__ == "__main__":
    main()
