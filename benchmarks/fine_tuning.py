"""Fine-tune the real SmolVLM-256M for a few steps through `dvc repro`, and vectorize with the result."""

from pathlib import Path

from commands import configure, run
from options import parser_of
from PIL import Image, ImageDraw
from projects import create


def main():
    parser = parser_of(__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("project", type=Path, help="a new folder")
    parser.add_argument("--steps", type=int, default=24)
    options = parser.parse_args()
    project = create(options.project, options.corpus)
    train = {"recipe": "smolvlm-256m", "steps": options.steps, "batch_size": 2, "warmup": 0.2}
    train |= {"validate_every": max(options.steps // 4, 1), "validation_rows": 6}
    configure(project, curate={"max_tokens": 200}, train=train)
    run(project, "dvc", "repro", "train")
    for curve in "loss", "validation_loss":
        print((project / f"reports/train/plots/metrics/{curve}.tsv").read_text())
    image = Image.new("RGB", (300, 300), "white")
    ImageDraw.Draw(image).ellipse((30, 30, 270, 270), outline="black", width=20)
    image.save(project / "ring.png")
    model = "--model", "models/vectorizer", "--samples", "4", "--model-only"
    run(project, "vectorark", "vectorize", "ring.png", "--out", "vectors", *model)
    print((project / "vectors/ring.svg").read_text())


if __name__ == "__main__":
    main()
