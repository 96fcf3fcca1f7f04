"""Follow the README with a fresh installation, on a small and untidy folder, and time each step.

    python3.13 -m venv fresh && fresh/bin/pip install 'vectorark[train] @ git+file:///CHECKOUT'
    python benchmarks/newcomer.py fresh bootstrap.zip

The environment is not activated, and the user has an empty home folder and no git identity. Only the caches of
compiled code and of models are shared. Without the `train` extra, the steps that need it must name the remedy.
"""

import os
import shlex
import subprocess
import sys
import tempfile
import time
import zipfile
from pathlib import Path

from corpora import read_corpus
from options import parser_of
from PIL import Image, ImageDraw
from platformdirs import user_cache_dir
from projects import write_files

FOLDERS = "", "été/", "été/sub folder/図 "
UNUSABLE = {
    "my logo.svg": b'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 99 99"><text y="50">Sale</text></svg>',
    "broken.SVG": b"<svg><path",
    "empty.svg": b"",
    ".DS_Store": b"\0",
}
REMEDY = "pip install 'vectorark[train]'"


def furnish(home, corpus):
    files = [(Path(name).name, data) for name, data in read_corpus(corpus, 60)]
    own = [(FOLDERS[index % 3] + name, data) for index, (name, data) in enumerate(files[:30])]
    write_files(home / "My Drawings", [*own, *UNUSABLE.items(), ("a copy.svg", own[0][1])])
    with zipfile.ZipFile(home / "more icons.zip", "w") as archive:
        for name, data in files[30:]:
            archive.writestr(name, data)
    image = Image.new("RGB", (128, 128), "white")
    ImageDraw.Draw(image).ellipse((20, 20, 100, 100), "teal")
    image.save(home / "a scan.jpg")


def follow(venv, home):
    environment = {name: value for name, value in os.environ.items() if name.startswith(("HF_", "SSL_", "LANG"))}
    environment |= {"HOME": str(home), "PATH": os.defpath, "XDG_CACHE_HOME": user_cache_dir()}
    project, trains = home / "icons", any(venv.glob("lib/*/site-packages/torch"))

    def step(line, says="", fails=False, folder=project):
        program, *words = shlex.split(line)
        begun, command = time.monotonic(), [venv / "bin" / program, *words]
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
        print(f"{time.monotonic() - begun:6.1f} s  {line}")
        said = done.stdout + done.stderr
        if bool(done.returncode) != fails or says not in said or "Traceback" in said or "Warning" in said:
            sys.exit(f"{said}\nIt should have {'failed' if fails else 'passed'} cleanly, and said {says!r}.")

    def with_torch(line, says):
        step(line, says if trains else REMEDY, fails=not trains)

    def edit(old, new):
        (project / "params.yaml").write_text((project / "params.yaml").read_text().replace(old, new))

    step("vectorark init icons --source '~/My Drawings'", "repro render" if trains else REMEDY, folder=home)
    step("dvc repro render", "35 inputs")
    step("vectorark lineage --rejected", "my logo.svg: text: it has live text")
    edit("steps: null", "steps: 20")
    edit("max_new_tokens: 4096", "max_new_tokens: 64")
    edit("min_rows: 30", "min_rows: 0")
    with_torch("dvc repro", "the scores are in reports/eval.json")
    step("vectorark convert '../My Drawings/été' --to rounded --out=~/converted")
    step("vectorark vectorize '../a scan.jpg' --out ../vectors")
    with_torch(
        f"vectorark vectorize '../a scan.jpg' --out ../vectors --model {'models/vectorizer' if trains else '.'}", "->"
    )
    edit("\nsources:\n", "\nsources:\n  more: {path: ../more icons.zip, licence: MIT}\n")
    with_torch("vectorark retrain --from-current", "was promoted")
    step("vectorark takedown 'a copy.svg'", "taken down")
    step("dvc repro render", "2 taken-down")
    step("vectorark audit")


if __name__ == "__main__":
    parser = parser_of(__doc__)
    parser.add_argument("venv", type=Path)
    parser.add_argument("corpus", type=Path)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="vectorark-newcomer-") as home:
        furnish(Path(home), options.corpus)
        follow(options.venv.absolute(), Path(home))
