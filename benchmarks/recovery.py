"""How well and how fast paints are recovered for the artist's own geometry.

python benchmarks/recovery.py CORPUS.zip... [--files 50]
"""

import argparse
import random
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from vectorark.metrics.fidelity import mse, ssim
from vectorark.metrics.scores import picture_of
from vectorark.recover.paint import recover_paints
from vectorark.rejection import Rejected
from vectorark.svg.drawing import Drawing
from vectorark.svg.frame import framed
from vectorark.svg.normalise import normalise
from vectorark.svg.write import write_svg


def measure(corpus: Path, files: int) -> Iterator[tuple[float, float, float]]:
    with zipfile.ZipFile(corpus) as archive:
        names = sorted(name for name in archive.namelist() if name.endswith(".svg"))
        for name in random.Random(1).sample(names, min(files, len(names))):
            try:
                drawing = framed(normalise(archive.read(name)))
            except Rejected:
                continue
            picture, start = picture_of(write_svg(drawing)), time.process_time()
            paints = recover_paints(drawing.geometry, picture)
            seconds = time.process_time() - start
            recovered = picture_of(write_svg(Drawing(drawing.geometry, paints)))
            yield ssim(picture, recovered), mse(picture, recovered), seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--files", type=int, default=50)
    arguments = parser.parse_args()
    for corpus in arguments.corpora:
        similarities, errors, seconds = np.array(list(measure(corpus, arguments.files))).T
        print(
            f"{corpus.stem}: {len(errors)} drawings, SSIM {similarities.mean():.4f}, MSE {errors.mean():.5f}, "
            f"median {np.median(seconds) * 1000:.0f} ms of CPU"
        )
