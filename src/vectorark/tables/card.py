"""The dataset card: the files of each split for `datasets`, and the contents and credits for people."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from vectorark.tables.dataset import digest_of_listing
from vectorark.tables.publish import Published
from vectorark.tables.text import plain_markdown


class Column(NamedTuple):
    type: str | Mapping[str, str]  # in Croissant's words; for a struct, each field's
    about: str
    repeated: bool = False


class About(NamedTuple):
    title: str
    summary: str
    changes: str  # what was done to the originals, which attribution licences ask to be told
    columns: Mapping[str, Column]


class Credit(NamedTuple):
    source: str
    inputs: int
    kept: int
    licence: str
    credit: str


def dataset_card(published: Published, credits: Sequence[Credit], about: About) -> str:
    tiers = sorted({tier for counts in published.rows.values() for tier in counts})
    splits = [(split, rows.total(), *(rows[tier] for tier in tiers)) for split, rows in published.rows.items()]
    columns = (f"- `{name}`: {column.about}" for name, column in about.columns.items())
    sections = [
        _header(published, credits),
        f"# {about.title}\n\n{about.summary}\n\nDigest: `{digest(published)}`",
        "## Splits\n\n" + _table(("Split", "Rows", *tiers), splits),
        "## Columns\n\n" + "\n".join(columns),
        f"## Sources and credits\n\nEach row is derived from its source and keeps its licence. {about.changes}",
        _table(("Source", "Inputs", "Kept", "Licence", "Credit"), credits),
    ]
    return "\n\n".join(sections) + "\n"


def digest(published: Published) -> str:
    return digest_of_listing(file for files in published.files.values() for file in files.items())


def licences(credits: Iterable[Credit]) -> list[str]:
    """Those that some row carries."""
    return sorted({credit.licence for credit in credits if credit.kept})


def _header(published: Published, credits: Sequence[Credit]) -> str:
    names = {name.lower() if re.fullmatch(r"[\w.+-]+", name, re.ASCII) else "other" for name in licences(credits)}
    lines = ["---", f"license: {json.dumps(sorted(names))}", "configs:", "- config_name: default", "  data_files:"]
    for split, files in published.files.items():
        if files:  # `datasets` refuses a split without rows
            lines += [f"  - split: {split}", "    path:", *(f"    - {name}" for name in files)]
    return "\n".join([*lines, "---"])


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    head, *body = (f"| {' | '.join(map(plain_markdown, row))} |" for row in (header, *rows))
    return "\n".join([head, "|---" * len(header) + "|", *body])
