"""`vectorark report`: write the project's report without running a stage."""

from pathlib import Path

import click

from vectorark.cli.paths import UserPath
from vectorark.cli.project import echo_lines, in_project
from vectorark.lineage.builds import PAGE
from vectorark.report.page import write_report


@click.command()
@click.option("--out", metavar="FILE", type=UserPath(dir_okay=False), help=f"In place of {PAGE}.")
def report(out: Path | None) -> None:
    """Write one offline HTML page about the dataset, the model and its scores."""
    with in_project() as here:
        echo_lines([write_report(here / out if out else PAGE)])
