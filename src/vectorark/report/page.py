"""Gather the report from the project in the working folder, and write it."""

import json
from pathlib import Path
from typing import Any

from vectorark.lineage.builds import LEDGER, PAGE, REPORT, provenance_of, require_build
from vectorark.pipeline.takedowns import read_takedowns
from vectorark.report.album import Album
from vectorark.report.gallery import gallery
from vectorark.report.ledger import take_census
from vectorark.report.markup import fill
from vectorark.report.originals import Originals
from vectorark.report.rejections import funnel, rejections
from vectorark.report.scores import scores
from vectorark.report.sources import ranking, sources
from vectorark.report.tokens import token_histogram
from vectorark.report.training import training
from vectorark.report.withheld import attempted
from vectorark.tables.errors import BuildError
from vectorark.tables.history import workspace


def write_report(file: Path = PAGE) -> str:
    """Give a line that says where it is."""
    page = report_text().encode(errors="backslashreplace")
    file.parent.mkdir(parents=True, exist_ok=True)
    draft = file.with_name(f".{file.name}.draft")
    try:
        draft.write_bytes(page)
        draft.replace(file)  # never through a link: an audit's rebuild has one here, to the project's own report
    finally:
        draft.unlink(missing_ok=True)
    return f"report: wrote {file} ({len(page) / 1000:,.0f} kB)"


def report_text() -> str:
    require_build(build := workspace())
    provenance, splits = provenance_of(build), _splits(build.open(REPORT))
    census, originals, album = take_census(LEDGER), Originals(), Album(read_takedowns())
    steps = list(funnel(census, list(provenance.stages)))
    parts = {
        "provenance": provenance,
        "splits": splits,
        "steps": steps,
        "rejections": rejections(census, steps, originals, album),
        "sources": sources(census, provenance.settings["sources"]),
        "licences": ranking(census.licences),
        "tokens": token_histogram(),
        "gallery": gallery(originals, album),
        "training": attempted(training, provenance.dataset),
        "scores": attempted(scores, provenance.dataset, album),
    }
    album.draw()
    return fill(**parts)


def _splits(file: Path) -> Any:
    try:
        return json.loads(file.read_bytes())["splits"]
    except (ValueError, KeyError, TypeError):
        raise BuildError(f"{file} is damaged; `dvc repro render` writes it again") from None
