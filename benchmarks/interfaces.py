"""Wall and CPU seconds of every command, and of the Python API, each as a whole process.

    python benchmarks/interfaces.py CORPUS... [--files 1 300] [--only REGEX]

`--files` counts from each corpus, and 0 takes all. Images are 256 px renders. The commands of a project run on one
built from the files. An untimed pass over one file comes first, so that nothing is compiled. CPU time leaves out Ray's
workers.
"""

import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import resvg_py
from corpora import read_corpus
from options import parser_of
from projects import BIN, ENVIRONMENT, write_files

from vectorark.cli.convert import SUFFIXES

EACH_FILE = """
import contextlib, pathlib, vectorark
for file in pathlib.Path({folder!r}).iterdir():
    with contextlib.suppress(vectorark.Rejected):
        pathlib.Path("out", file.name).write_text({call})
"""
GIT = ("git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@localhost")


def file_commands():
    vectorark = BIN / "vectorark"

    def api(folder, call):
        return sys.executable, "-c", EACH_FILE.format(folder=folder, call=call)

    yield "--help", (vectorark, "--help")
    for form in SUFFIXES:
        yield f"convert --to {form}", (vectorark, "convert", "svgs", "--to", form, "--out", form)
    yield "API normalise, to_svg", api("svgs", "vectorark.to_svg(vectorark.normalise(file))")
    yield "API to_polygons", api("svgs", "vectorark.to_polygons(file)")
    yield "vectorize", (vectorark, "vectorize", "images", "--out", "vectors")
    yield "API vectorize", api("images", "vectorark.vectorize(file)")
    yield "score --no-learned", (vectorark, "score", "svgs", "copies", "--no-learned")
    yield "API score", (sys.executable, "-c", "import vectorark; vectorark.score('svgs', 'copies', learned=False)")


def project_commands(name):
    for words in "lineage {}", "lineage --rejected", "diff HEAD", "gc", "report", "audit", "takedown {}":
        yield words.removesuffix(" {}"), (BIN / "vectorark", *(word.format(name) for word in words.split()))


def timed(command, folder):
    def cpu():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    begun, spent = time.monotonic(), cpu()
    done = subprocess.run(command, cwd=folder, env=ENVIRONMENT, capture_output=True, text=True)
    if done.returncode and "convert" not in command:  # which says 1 for a rejected file
        sys.exit(done.stdout + done.stderr)
    return time.monotonic() - begun, cpu() - spent


def measure(files, wanted, folder):
    files = [(name.replace("/", "-"), data) for name, data in files]
    for name in "svgs", "copies":
        write_files(folder / name, files)
    if wanted("vectorize") or wanted("API vectorize"):
        images = (resvg_py.svg_to_bytes(data.decode(), width=256, height=256, dpi=96) for _, data in files)
        write_files(folder / "images", ((f"{index}.png", bytes(png)) for index, png in enumerate(images)))
    (folder / "out").mkdir()
    yield from ((label, timed(command, folder)) for label, command in file_commands() if wanted(label))

    commands = [(label, command) for label, command in project_commands(files[0][0]) if wanted(label)]
    if commands or wanted("init") or wanted("dvc repro render"):
        project = folder / "project"
        yield "init", timed((BIN / "vectorark", "init", project, "--source", "svgs"), folder)
        for label in "dvc repro render", "dvc repro render, again":
            yield label, timed((BIN / "dvc", "repro", "render"), project)
        for words in ("add", "--all"), ("commit", "--message", "Build"):
            timed((*GIT, *words), project)
        yield from ((label, timed(command, project)) for label, command in commands)


def sample(corpora, count):
    return [(f"{each.stem}/{name}", data) for each in corpora for name, data in read_corpus(each, count or None)]


def column(files, wanted):
    with tempfile.TemporaryDirectory(prefix="vectorark-interfaces-") as folder:
        return dict(measure(files, wanted, Path(folder)))


if __name__ == "__main__":
    parser = parser_of(__doc__)
    parser.add_argument("corpora", nargs="+", type=Path)
    parser.add_argument("--files", nargs="+", type=int, default=[1, 300])
    parser.add_argument("--only", type=re.compile, default="", help="Time the commands whose labels match.")
    parser.add_argument("--no-warm-up", action="store_true")
    options = parser.parse_args()
    if not options.no_warm_up:
        column(read_corpus(options.corpora[0], 1), options.only.search)
    samples = [sample(options.corpora, count) for count in options.files]
    columns = [column(files, options.only.search) for files in samples]
    print(f"Seconds on {os.cpu_count()} cores: wall (CPU)\n")
    print("| Files |", *(f"{len(files):,} |" for files in samples))
    print("|---" * (len(samples) + 1) + "|")
    for label in columns[0]:
        print(f"| {label} |", *("{:.2f} ({:.2f}) |".format(*times[label]) for times in columns))
