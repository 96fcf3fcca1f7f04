"""Fine-tune the real SmolVLM-256M for a few steps through `dvc repro`, and vectorize with the result.

python benchmarks/fine_tuning.py CORPUS.zip PROJECT [--steps 24]
"""

import argparse
import subprocess
from pathlib import Path

from PIL import Image, ImageDraw
from projects import BIN, create
from ruamel.yaml import YAML


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("project", type=Path)
    parser.add_argument("--steps", type=int, default=24)
    arguments = parser.parse_args()
    project, yaml = arguments.project, YAML()
    create(project, arguments.corpus)
    params = yaml.load(project / "params.yaml")
    params["curate"]["max_tokens"] = 200
    params["train"].update(recipe="smolvlm-256m", steps=arguments.steps, batch_size=2, warmup=0.2)
    params["train"].update(validate_every=max(arguments.steps // 4, 1), validation_rows=6)
    yaml.dump(params, project / "params.yaml")
    subprocess.run([BIN / "dvc", "repro", "train"], cwd=project, check=True)
    for curve in "loss", "validation_loss":
        print((project / f"reports/train/plots/metrics/{curve}.tsv").read_text())
    image = Image.new("RGB", (300, 300), "white")
    ImageDraw.Draw(image).ellipse((30, 30, 270, 270), outline="black", width=20)
    image.save(project / "ring.png")
    options = "--out", "vectors", "--model", "models/vectorizer", "--samples", "4", "--model-only"
    subprocess.run([BIN / "vectorark", "vectorize", "ring.png", *options], cwd=project, check=True)
    print((project / "vectors/ring.svg").read_text())


if __name__ == "__main__":
    main()
