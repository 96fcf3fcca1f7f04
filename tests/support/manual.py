"""The README and the pages under docs/, taken apart for the tests that hold them to the code."""

import re
import runpy
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


def examples(language, wanted=lambda text: True):
    """As parameters of a test, named by page and place."""
    return [
        pytest.param(text, id=f"{page.name}-{number}")
        for page in PAGES
        for number, text in enumerate(blocks(page, language), 1)
        if wanted(text)
    ]


def needs_a_build(example):
    return '"data/' in example and "__main__" not in example


def section(page, heading):
    """Up to the next heading of any level."""
    return re.search(rf"^#+ {heading}\n(.*?)(?=^#|\Z)", (ROOT / "docs" / page).read_text(), re.DOTALL | re.MULTILINE)[1]


def table_rows(text):
    """Each row that starts with code, as the pieces of code in each of its cells."""
    return [[re.findall("`([^`]*)`", cell) for cell in row.split(" | ")] for row in re.findall(r"(?m)^\| `.*", text)]


def load_benchmark(name, run_name=None):
    """The globals of benchmarks/NAME.py. The modules beside it hide those of the tests, but only while it loads."""
    names = [file.stem for file in (ROOT / "benchmarks").glob("*.py")]
    hidden = {name: sys.modules.pop(name) for name in names if name in sys.modules}
    sys.path.insert(0, str(ROOT / "benchmarks"))
    try:
        return runpy.run_path(str(ROOT / f"benchmarks/{name}.py"), run_name=run_name)
    finally:
        sys.path.remove(str(ROOT / "benchmarks"))
        for name in names:
            sys.modules.pop(name, None)
        sys.modules.update(hidden)
