"""`vectorark takedown`: exclude a drawing and its copies for good."""

from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

import click
import pyarrow as pa

from vectorark.cli.paths import at_home
from vectorark.cli.project import echo_lines, in_project
from vectorark.lineage.builds import LEDGER, PAGE, is_built
from vectorark.lineage.find import name_of
from vectorark.lineage.holders import checkpoints_holding, revisions_holding
from vectorark.lineage.reading import rows_with
from vectorark.lineage.takedown import named, read_pictures, with_copies
from vectorark.pipeline.takedowns import TAKEDOWNS, Takedown, add_takedowns, read_takedowns
from vectorark.report.page import write_report
from vectorark.settings import load_settings
from vectorark.tables.dataset import read_ledger
from vectorark.tables.errors import BuildError
from vectorark.tables.history import workspace
from vectorark.tables.purge import purge
from vectorark.tables.seed import seed_store
from vectorark.tables.store import Store

_COLUMNS = ["id", "sha256", "source", "path"]


@click.command()
@click.argument("queries", metavar="[ID|PATH]...", nargs=-1)
@click.option("--note", default="", help="Why, such as a ticket's number. It is kept in the list.")
@click.option("--dry-run", is_flag=True, help="Show what would be taken down, and change nothing.")
def takedown(queries: Sequence[str], note: str, dry_run: bool) -> None:
    """Exclude a drawing, its duplicates and its near-duplicates from every later build.

    Give a row's id or SHA-256, a path in a source, SOURCE:PATH, or any SVG or font file. With none, apply the list as
    it stands: add the copies that have come since, and clear this store.
    """
    with in_project() as here, (store := Store.of_project()).locked():
        settings, listed, built = load_settings(), read_takedowns(), is_built(workspace())
        ledger = read_ledger(LEDGER, _COLUMNS) if built else pa.table(dict.fromkeys(_COLUMNS, pa.array([], "str")))
        targets = [target for query in queries for target in named(ledger, settings, at_home(query), here)]
        entries = with_copies(targets, listed, read_pictures(store, built))
        hashes = {entry.sha256 for entry in (*entries, *(() if queries else listed))}
        echo_lines(_rows(ledger, hashes, "would take down" if dry_run else "taken down"))
        echo_lines(_unguarded(targets, [*entries, *listed]))
        if not dry_run:
            # The list comes first, so that running the command again finishes an interrupted one.
            add_takedowns(entry.model_copy(update={"note": note}) for entry in entries)
            echo_lines(_redraw_report())
            seed_store(store, Path("data"))  # or the next build would fill the store from pulled outputs
            deleted = purge(store, {entry.sha256 for entry in (*entries, *listed)})
            click.echo(f"Removed {deleted:,} files from the store.")
        echo_lines(_holders(hashes))
        if not dry_run:
            click.echo(f"Run `dvc repro` to rebuild data/ and the model without it, and commit {TAKEDOWNS}.")
            click.echo(
                "The sources keep their files. So do DVC's cache and remotes, until `dvc gc` drops those builds."
            )


def _redraw_report() -> Iterator[str]:
    """The old one goes first, so that no failure can leave its pictures."""
    if PAGE.exists():
        PAGE.unlink()
        try:
            yield write_report()
        except (BuildError, OSError, pa.ArrowException):
            yield f"Removed {PAGE}; the next build writes it again."


def _rows(ledger: pa.Table, hashes: Collection[str], verb: str) -> Iterator[str]:
    rows = rows_with(ledger, "sha256", hashes)
    yield from (f"{verb}: {name_of(row)}" for row in rows.to_pylist())
    yield from (f"{verb}: {sha256} (in no source)" for sha256 in sorted({*hashes} - {*rows["sha256"].to_pylist()}))


def _unguarded(targets: Sequence[Takedown], entries: Sequence[Takedown]) -> Iterator[str]:
    guarded = {entry.sha256 for entry in entries if entry.fingerprint}
    for sha256 in sorted({target.sha256 for target in targets} - guarded):
        yield f"There is no drawing of {sha256} to fingerprint, so only copies with the same bytes are caught."


def _holders(hashes: Collection[str]) -> Iterator[str]:
    holdings = [*revisions_holding(hashes), *checkpoints_holding(hashes)] if hashes else []
    if not holdings:
        yield "No committed version or checkpoint holds it."
    for version, held in holdings:
        name = f"the data at {', '.join(version.revisions)}" if version.output == LEDGER else str(version)
        yield f"still held by {name}" if held else f"perhaps held by {name}, which cannot be read here"
