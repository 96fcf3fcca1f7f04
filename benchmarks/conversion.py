"""How many files of each corpus convert, why the others don't, and how the worst kept ones look.

python benchmarks/conversion.py twemoji.zip openclipart.zip --sheets sheets/
"""

import argparse
import heapq
import json
import re
from collections import Counter
from pathlib import Path

import cv2
import numpy as np
from corpora import read_corpus

import vectorark
from vectorark.svg.geometry.rasterise import over
from vectorark.svg.reference import render_svg

SIZE = 192
WORST = 50
PAGE = (255, 232, 240)  # tinted, so that white art shows
NOT_FLAT = re.compile(rb"<(\w+:)?(linearGradient|radialGradient|text|flowRoot|image|filter)[\s>/]")


def pictures(data):
    """resvg's render of the original, and of the polygon text decoded again."""
    drawing = vectorark.normalise(data)
    text = vectorark.to_polygons(drawing)
    problems = vectorark.validate_polygons(text) + vectorark.validate_normal_form(vectorark.to_svg(drawing))
    rounded = vectorark.from_polygons(text, drawing).encode()
    return over(render_svg(data, SIZE), PAGE), over(render_svg(rounded, SIZE), PAGE), problems


def survey(files):
    """The figures, and the kept files whose round trip has the greatest local error."""
    reasons, flat_rejected, invalid, worst = Counter(), {}, {}, []
    for name, data in files:
        try:
            original, rounded, problems = pictures(data)
        except vectorark.Rejected as rejection:
            reasons[rejection.reason] += 1
            if not NOT_FLAT.search(data):
                flat_rejected[name] = str(rejection)
            continue
        if problems:
            invalid[name] = problems[0]
        error = float(cv2.blur(cv2.absdiff(original, rounded), (3, 3)).max())
        worst = heapq.nlargest(WORST, [*worst, (error, name, np.hstack([original, rounded]))], key=lambda row: row[:2])
    flat = sum(not NOT_FLAT.search(data) for _, data in files)
    figures = {"files": len(files), "kept": len(files) - reasons.total(), "flat": flat}
    return figures | {"reasons": reasons, "flat_rejected": flat_rejected, "invalid": invalid}, worst


def sheet(worst, columns=5):
    """Each original beside its round trip, under its error and name."""
    tiles = [cv2.copyMakeBorder(pair, 14, 2, 2, 2, cv2.BORDER_CONSTANT, value=(255, 255, 255)) for *_, pair in worst]
    for tile, (error, name, _) in zip(tiles, worst, strict=True):
        cv2.putText(tile, f"{error:.0f} {ascii(name)[-50:]}", (2, 11), cv2.FONT_HERSHEY_PLAIN, 0.8, (0, 0, 0))
    tiles += [np.full_like(tiles[0], 255)] * (-len(tiles) % columns)
    return np.vstack([np.hstack(tiles[start : start + columns]) for start in range(0, len(tiles), columns)])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--rows", type=int, help="a seeded sample of each corpus")
    parser.add_argument("--sheets", type=Path, help="a folder for pictures of the worst kept files")
    arguments = parser.parse_args()
    for corpus in arguments.corpora:
        figures, worst = survey(read_corpus(corpus, arguments.rows))
        print(json.dumps({corpus.stem: figures}, indent=1))
        if arguments.sheets and worst:
            arguments.sheets.mkdir(parents=True, exist_ok=True)
            cv2.imwrite(str(arguments.sheets / f"{corpus.stem}.png"), sheet(worst)[..., ::-1])
