"""The dataset card: the files of each split for `datasets`, and the credits for people."""

import re
from collections.abc import Iterable, Sequence

from vectorark.tables.dataset import digest_of_listing
from vectorark.tables.publish import Published


def dataset_card(published: Published, sources: Iterable[tuple[str, int, int, str, str]], about: str) -> str:
    """Each source is its name, its counts of inputs and kept rows, its licence and its credit."""
    lines = ["---", "configs:", "- config_name: default", "  data_files:"]
    for split, files in published.files.items():
        if files:  # `datasets` refuses a split without rows
            lines += [f"  - split: {split}", "    path:", *(f"    - {name}" for name in files)]
    lines += ["---", "", about, "", f"Digest: `{digest(published)}`", "", "## Splits", ""]
    lines += _table(("Split", "Rows"), [(split, tiers.total()) for split, tiers in published.rows.items()])
    lines += ["", "## Sources and credits", "", "Each row is derived from its source and keeps its licence.", ""]
    lines += _table(("Source", "Inputs", "Kept", "Licence", "Credit"), sources)
    return "\n".join(lines) + "\n"


def digest(published: Published) -> str:
    return digest_of_listing(file for files in published.files.values() for file in files.items())


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> list[str]:
    cells = [header, ["---"] * len(header), *([_plain(str(cell)) for cell in row] for row in rows)]
    return [f"| {' | '.join(row)} |" for row in cells]


def _plain(text: str) -> str:
    """Keep text from being read as Markdown or HTML."""
    return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", " ".join(text.split()))
