"""Run the commands of docs/figures.md, one after another, and keep what each section prints in OUT/SECTION.txt.

Slow sections are skipped unless they are named. The exit status is 1 if a command fails, or if none could be run.
"""

import os
import re
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import projects
from options import parser_of
from page import FIGURES, ROOT, Section, read_sections

PREPARATION = "running-them"  # the section whose commands make BUILT
PLACEHOLDER = re.compile(r"(?<![\w$=])(?:CORPORA|STOCK_BUILD|BUILT|PROJECT|OUT)\b(?!=)")
ENVIRONMENT = {
    **projects.ENVIRONMENT,
    **{f"GIT_{role}_{part}": "benchmark" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")},
    "PATH": f"{projects.BIN}{os.pathsep}{os.environ['PATH']}",
    "PYTHONUNBUFFERED": "1",
}

Places = dict[str, Path | None]


def filled(text: str, places: Places) -> str:
    return PLACEHOLDER.sub(lambda found: shlex.quote(str(places[found[0]])), text)


def lacking(commands: list[str], places: Places) -> list[str]:
    """The inputs that were not given or do not exist, as the page names them."""
    missing = []
    for word in re.findall(r"\b(?:CORPORA|STOCK_BUILD)\b\S*", " ".join(commands)):
        name, _, inside = word.partition("/")
        before, choices, after = re.fullmatch(r"([^{]*)\{?([^}]*)\}?(.*)", inside).groups()
        files = [before + choice + after for choice in choices.split(",")]
        if not (places[name] and places[name].exists()):
            missing.append(name)
        else:
            missing += [f"{name}/{file}" for file in files if not (places[name] / file).exists()]
    return list(dict.fromkeys(missing))


def run(section: Section, places: Places) -> bool:
    """Each command has a new PROJECT. One that fails does not stop the next."""
    statuses = []
    with (places["OUT"] / f"{section.name}.txt").open("w") as log:
        for command in section.commands:
            print(f"$ {command}", file=log, flush=True)
            with tempfile.TemporaryDirectory() as scratch:
                line = ["bash", "-c", filled(command, places | {"PROJECT": Path(scratch, "project")})]
                streams = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log}
                statuses.append(subprocess.run(line, cwd=ROOT, env=ENVIRONMENT, **streams).returncode)
            print(f"[exit status {statuses[-1]}]\n", file=log, flush=True)
    return not any(statuses)


def outcomes(chosen: list[Section], preparation: Section, places: Places, slow: bool) -> Iterator[tuple[str, str]]:
    """(section, what became of it). BUILT is made when a section first needs it."""
    is_built = None
    for section in chosen:
        needs_build = any("BUILT" in PLACEHOLDER.findall(command) for command in section.commands)
        if section.is_slow and not slow:
            yield section.name, "skipped as slow"
        elif missing := lacking(section.commands + preparation.commands * needs_build, places):
            yield section.name, f"skipped for lack of {', '.join(missing)}"
        elif needs_build and not (is_built := run(preparation, places) if is_built is None else is_built):
            yield section.name, f"FAILED, as BUILT could not be made: see {preparation.name}.txt"
        else:
            begun, passed = time.monotonic(), run(section, places)
            yield section.name, f"{'ran' if passed else 'FAILED'} in {time.monotonic() - begun:.0f} s"


def main():
    parser = parser_of(__doc__)
    parser.add_argument("names", nargs="*", metavar="SECTION", help="the anchor of a heading, such as build-speed")
    parser.add_argument("--corpora", type=Path, help="the folder of zips")
    parser.add_argument("--stock-build", type=Path, help="the script that times the stock tool chain")
    parser.add_argument("--out", type=Path, default=ROOT / "build/benchmarks")
    parser.add_argument("--page", type=Path, default=FIGURES, help="another page in the same form")
    options = parser.parse_args()
    sections = {section.name: section for section in read_sections(options.page)}
    preparation = sections.pop(PREPARATION)
    if unknown := [name for name in options.names if name not in sections]:
        parser.error(f"there is no section {unknown[0]}; choose from {', '.join(sections)}")
    chosen, results = [sections[name] for name in options.names or sections], []
    options.out.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        given = {"CORPORA": options.corpora, "STOCK_BUILD": options.stock_build, "OUT": options.out}
        places = {name: path and path.expanduser().resolve() for name, path in given.items()}
        for name, outcome in outcomes(
            chosen, preparation, places | {"BUILT": Path(scratch, "built")}, bool(options.names)
        ):
            print(f"{name:24}{outcome}", flush=True)
            results.append(outcome.split()[0].rstrip(","))
    ran, failed, skipped = map(results.count, ("ran", "FAILED", "skipped"))
    print(f"{ran} ran, {failed} failed, {skipped} skipped; the output is in {options.out}")
    sys.exit(int(failed > 0 or ran == 0))


if __name__ == "__main__":
    main()
