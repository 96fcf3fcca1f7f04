"""Read docs/figures.md, which is the one list of the benchmarks and their commands."""

import re
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[1]
FIGURES = ROOT / "docs/figures.md"


class Section(NamedTuple):
    name: str  # its anchor
    text: str
    commands: list[str]
    is_slow: bool


def read_sections(page: Path) -> list[Section]:
    """A section runs from one `##` heading to the next. It is slow if its line in the contents ends with that word."""
    head, *parts = re.split(r"(?m)^## (.*)\n", page.read_text())
    slow = re.findall(r"(?m)^\| \[.*?\]\(#([\w-]+)\).*\| slow \|$", head)
    texts = {anchor_of(heading): text for heading, text in zip(parts[::2], parts[1::2], strict=True)}
    return [Section(name, text, re.findall(r"(?m)^    (\S.*)", text), name in slow) for name, text in texts.items()]


def anchor_of(heading: str) -> str:
    return re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
