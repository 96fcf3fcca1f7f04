"""What the readable generator's scores on generated scenes stand against, and how its rasteriser agrees with resvg."""

import itertools
import math
import re

import numpy as np
import torch
from options import parser_of

from vectorark.metrics.fidelity import l1, ssim
from vectorark.metrics.readability import readability
from vectorark.model.readable.checkpoint import load
from vectorark.model.readable.markup import svgs_of
from vectorark.model.readable.network import as_batch
from vectorark.model.readable.page import page, picture_of
from vectorark.model.readable.params import PAGE, SceneParams
from vectorark.model.readable.rasterise import rasterise
from vectorark.model.readable.scenes import scene


def centre(element):
    rows, columns = np.nonzero(picture_of(page([element])).min(2) < 255)
    return (rows.min() + rows.max()) / 2, (columns.min() + columns.max()) / 2


def least_spi(svg):
    """By trying every order."""
    centres = np.array([centre(element) for element in re.findall("<.*/>", svg)])
    distances = np.linalg.norm(centres[:, None] - centres, axis=2)
    orders = np.array(list(itertools.permutations(range(len(centres)))))
    return distances[orders[:, :-1], orders[:, 1:]].mean(1).min() / math.hypot(PAGE, PAGE)


def main():
    parser = parser_of(__doc__)
    parser.add_argument("checkpoint")
    parser.add_argument("--files", type=int, default=SceneParams().test, help="how many test scenes")
    options = parser.parse_args()
    model, params = load(options.checkpoint), SceneParams(test=options.files)
    svgs = [scene(params.seed, "test", index) for index in range(params.test)]
    pictures = np.stack([picture_of(svg) for svg in svgs])

    white = np.full_like(pictures[0], 255)
    print(
        "a white page: ssim {:.3f}, l1 {:.4f}".format(*np.mean([(ssim(p, white), l1(p, white)) for p in pictures], 0))
    )
    own = [readability(svg) for svg in svgs]
    means = {name: np.mean([getattr(scores, name) for scores in own]) for name in ("spi", "ess", "rq", "elements")}
    print("the scenes' own SVGs, row by row:", ", ".join(f"{name} {value:.3f}" for name, value in means.items()))
    print(f"in their best order: spi {np.mean([least_spi(svg) for svg in svgs]):.3f}")

    with torch.no_grad():
        slots = model.decode(model.encode(as_batch(torch.from_numpy(pictures)))[0]).decided()
        ours = rasterise(slots).mean.permute(0, 2, 3, 1).numpy() * 255
    error = np.abs(ours - np.stack([picture_of(svg) for svg in svgs_of(slots)]))
    print(f"the rasteriser against resvg, in levels of 255: mean {error.mean():.2f}, largest {error.max():.0f}")


if __name__ == "__main__":
    main()
