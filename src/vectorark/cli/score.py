"""`vectorark score`: anyone's predictions, under our protocol or a published one."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from vectorark.cli.paths import UserPath
from vectorark.metrics.protocols import PROTOCOLS
from vectorark.scoring.table import table_lines
from vectorark.tables.errors import BuildError

if TYPE_CHECKING:
    from vectorark.scoring.folders import Scored

FOLDER = UserPath(exists=True, file_okay=False)


@click.command()
@click.argument("references", metavar="REFERENCE_DIR", type=FOLDER)
@click.argument("predictions", metavar="PREDICTION_DIR", type=FOLDER)
@click.option("--protocol", type=click.Choice(list(PROTOCOLS), case_sensitive=False), default="ours", show_default=True)
@click.option("--json", "as_json", is_flag=True, help="Print every score, with its interval, as JSON.")
@click.option("--learned/--no-learned", default=True, help="Whether to take LPIPS and DINO, which need torch.")
@click.option("--rows", type=UserPath(dir_okay=False), help="Write each file's scores here, as Parquet.")
def score(references: Path, predictions: Path, protocol: str, as_json: bool, learned: bool, rows: Path | None) -> None:
    """Score SVGs against references of the same stem. A missing or broken prediction counts as a failure."""
    from vectorark.scoring.folders import score_folders

    try:
        if rows:
            rows.parent.mkdir(parents=True, exist_ok=True)
        scored = score_folders(references, predictions, protocol, learned)
        for row in scored.rows:
            if row.detail:
                click.echo(" ".join(f"{click.format_filename(row.name)}: {row.detail}".split()), err=True)
        summary = scored.summary()
        click.echo(json.dumps(summary, indent=2) if as_json else "\n".join(_table(summary)))
        if rows:
            _write_rows(scored, summary["format_version"], rows)
    except (BuildError, OSError, ValueError) as error:
        raise click.ClickException(str(error)) from None


def _table(summary: dict[str, Any]) -> Iterator[str]:
    tiers = {click.format_filename(name): group for name, group in summary["tiers"].items() if group["rows"]}
    return table_lines("", tiers | {"overall": summary["overall"]})


def _write_rows(scored: "Scored", version: int, file: Path) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    texts, shown = ("name", "tier", "failure", "detail"), click.format_filename
    records = [
        dict(zip(texts, (shown(row.name), shown(row.tier), row.score.failure, row.detail), strict=True))
        | row.score.metrics()
        for row in scored.rows
    ]
    fields = [(name, pa.string() if name in texts else pa.float64()) for name in records[0]]
    about = {"vectorark.format": str(version), "vectorark.protocol": scored.protocol}
    pq.write_table(pa.Table.from_pylist(records, pa.schema(fields, about)), file)
