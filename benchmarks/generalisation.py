"""Does a small model learn to read outlines, rather than to recite drawings?

Drawings of one to three shapes are generated, built and trained on by `dvc repro` in a new project. The model then
writes each degraded test outline, once from its own image and once from another row's.
"""

import time
import zipfile
from pathlib import Path

import numpy as np
from commands import configure, run
from options import parser_of
from projects import create

import vectorark
from vectorark.metrics.chamfer import Contours
from vectorark.model.decode import decode
from vectorark.model.params import DecodeParams
from vectorark.model.vectorizer import Vectorizer
from vectorark.tables.dataset import read_split

COLOURS = "#d22", "#2a3", "#24c"


def drawing(rng):
    shapes = []
    for colour in rng.permutation(COLOURS)[: rng.integers(1, 4)]:
        (x, y), (a, b) = rng.uniform(0, 100, 2), rng.uniform(10, 35, 2)
        turns = rng.uniform(0, 6.28) + np.arange(3) * 2.09 + rng.uniform(-0.4, 0.4, 3)
        corners = " ".join(f"{x + a * np.cos(turn):.2f},{y + b * np.sin(turn):.2f}" for turn in turns)
        kinds = (
            f'circle cx="{x:.2f}" cy="{y:.2f}" r="{a:.2f}"',
            f'rect x="{x - a:.2f}" y="{y - b:.2f}" width="{2 * a:.2f}" height="{2 * b:.2f}"',
            f'polygon points="{corners}"',
        )
        shapes.append((a * b, f'<{kinds[rng.integers(3)]} fill="{colour}"/>'))
    body = "".join(shape for _, shape in sorted(shapes, reverse=True))
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="-40 -40 180 180">{body}</svg>'


def make_project(project, drawings):
    source, rng = project.with_suffix(".zip").resolve(), np.random.default_rng(0)
    with zipfile.ZipFile(source, "w") as archive:
        for index in range(drawings):
            archive.writestr(f"{index}.svg", drawing(rng))
    create(project, source)


def chamfer(*texts):
    """In frame units. The page is three frames wide, so that a contour that strays from the frame still counts."""
    svgs = (vectorark.from_polygons(text).replace("0 0 128 128", "-128 -128 384 384") for text in texts)
    a, b = (Contours(svg.encode()) for svg in svgs)
    return 3 * a.distance(b)


def score(project, most=400):
    rows = read_split(project / "data/dataset", "test").select(["image", "polygons", "view"]).to_pylist()
    rows = [row for row in rows if row["view"]["blur"]][:most]
    vectorizer, params = Vectorizer.load(project / "models/vectorizer"), DecodeParams(temperature=0, max_new_tokens=200)
    texts = []
    for start in range(0, len(rows), 50):
        outlines = [row["image"]["bytes"] for row in rows[start : start + 50]]
        texts += [text for text, _ in decode(vectorizer, outlines, [0] * len(outlines), params)]
    others = texts[1:] + texts[:1]  # decoding is greedy, so this is what shuffling the images would give
    own, shuffled = (
        np.mean([chamfer(a, row["polygons"]) for a, row in zip(t, rows, strict=True)]) for t in (texts, others)
    )
    print(
        f"{len(rows)} unseen degraded outlines: Chamfer {own:.2f}, shuffled {shuffled:.2f}, ratio {own / shuffled:.3f}"
    )


def main():
    parser = parser_of(__doc__)
    parser.add_argument("project", type=Path)
    parser.add_argument("--files", type=int, default=30_000, help="how many drawings to generate")
    parser.add_argument("--steps", type=int, default=6000)
    parser.add_argument("--threads", type=int, default=1)
    options = parser.parse_args()
    started, project = time.monotonic(), options.project
    if not project.exists():
        make_project(project, options.files)
    train = {"steps": options.steps, "batch_size": 16, "hidden_size": 96, "layers": 2, "learning_rate": 0.002}
    train |= {"threads": options.threads, "validate_every": 500, "validation_rows": 256}
    configure(project, polygonise={"tolerance": 1.0}, train=train)
    run(project, "dvc", "repro", "train")
    score(project)
    print(f"{(time.monotonic() - started) / 60:.1f} minutes in all")


if __name__ == "__main__":
    main()
