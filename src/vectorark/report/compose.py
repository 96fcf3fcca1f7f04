"""Gather what the report shows from the project in the working folder."""

import json
from pathlib import Path
from typing import Any

from vectorark.lineage.builds import LEDGER, REPORT, provenance_of, require_build
from vectorark.pipeline.takedowns import read_takedowns
from vectorark.report.album import Album
from vectorark.report.gallery import gallery
from vectorark.report.ledger import take_census
from vectorark.report.markup import page_template
from vectorark.report.originals import Originals
from vectorark.report.rejections import funnel, rejections
from vectorark.report.scores import scores
from vectorark.report.sources import ranking, sources
from vectorark.report.studio import Draw
from vectorark.report.tokens import token_histogram
from vectorark.report.training import training
from vectorark.report.withheld import attempted
from vectorark.tables.errors import BuildError
from vectorark.tables.history import workspace


def compose(draw: Draw) -> str:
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
    drawn, template = draw(album.jobs), page_template()
    album.fill(drawn.result())
    return template.render(parts)


def _splits(file: Path) -> Any:
    try:
        return json.loads(file.read_bytes())["splits"]
    except (ValueError, KeyError, TypeError):
        raise BuildError(f"{file} is damaged; `dvc repro render` writes it again") from None
