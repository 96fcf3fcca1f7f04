"""How many files of each corpus convert, why the others don't, and how the worst kept ones look."""

import json
import re
from collections import Counter

import cv2
import numpy as np
from corpora import read_corpus
from options import corpus_parser
from sheets import write_sheet
from spread import accepted, map_files

import vectorark
from vectorark.svg.geometry.rasterise import over
from vectorark.svg.reference import render_svg

SIZE = 192
WORST = 50
PAGE = (255, 232, 240)  # tinted, so that white art shows
NOT_FLAT = re.compile(rb"<(\w+:)?(linearGradient|radialGradient|text|flowRoot|image|filter)[\s>/]")


def round_trip(data):
    """The polygon text decoded again, and the rules that our output breaks."""
    drawing = vectorark.normalise(data)
    text = vectorark.to_polygons(drawing)
    problems = vectorark.validate_polygons(text) + vectorark.validate_normal_form(vectorark.to_svg(drawing))
    return vectorark.from_polygons(text, drawing).encode(), problems


def survey(files):
    """The figures, and each kept file's round trip."""
    outcomes = dict(map_files(round_trip, files))
    kept, flat = accepted(outcomes.items()), [name for name, data in files if not NOT_FLAT.search(data)]
    figures = {
        "files": len(files),
        "kept": len(kept),
        "flat": len(flat),
        "reasons": Counter(outcome.reason for name, outcome in outcomes.items() if name not in kept),
        "flat_rejected": {name: str(outcomes[name]) for name in flat if name not in kept},
        "invalid": {name: problems[0] for name, (_, problems) in kept.items() if problems},
    }
    return figures, {name: rounded for name, (rounded, _) in kept.items()}


def pictures(svgs):
    return [over(render_svg(svg, SIZE), PAGE) for svg in svgs]


def local_error(svgs):
    return float(cv2.blur(cv2.absdiff(*pictures(svgs)), (3, 3)).max())


def main():
    parser = corpus_parser(__doc__, sheets=True)
    options = parser.parse_args()
    for corpus in options.corpora:
        files = dict(read_corpus(corpus, options.files))
        figures, kept = survey(list(files.items()))
        print(json.dumps({corpus.stem: figures}, indent=1))
        if options.sheets:
            pairs = {name: (files[name], rounded) for name, rounded in kept.items()}
            worst = Counter(accepted(map_files(local_error, list(pairs.items())))).most_common(WORST)
            tiles = [(f"{error:.0f} {name[-50:]}", np.hstack(pictures(pairs[name]))) for name, error in worst]
            write_sheet(options.sheets / f"{corpus.stem}.png", tiles, columns=5)


if __name__ == "__main__":
    main()
