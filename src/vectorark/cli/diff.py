"""`vectorark diff`: the rows that differ between two builds."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence

import click

from vectorark.cli.project import echo_lines, in_project
from vectorark.lineage.changes import KINDS, Change, Comparison
from vectorark.tables.history import revision, workspace


@click.command()
@click.argument("old", metavar="REV")
@click.argument("new", metavar="[REV]", required=False)
@click.option("--limit", type=click.IntRange(min=0), default=100, show_default=True, help="Rows to list of each kind.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with every row.")
def diff(old: str, new: str | None, limit: int, as_json: bool) -> None:
    """Show the rows added, removed and changed between two git revisions, and why.

    With one revision, compare it with the workspace.
    """
    with in_project():
        builds = revision(old), workspace() if new is None else revision(new)
        comparison = Comparison(*builds)
    changes = comparison.changes()
    lost = "warning: {} is no longer in the store, as after a takedown; only the ledger tells of its rows"
    echo_lines(map(lost.format, comparison.purged), err=True)
    groups = {kind: [change for change in changes if change.kind == kind] for kind in KINDS}
    if as_json:
        rows = {kind: [dict(list(one._asdict().items())[1:]) for one in group] for kind, group in groups.items()}
        click.echo(json.dumps({"from": builds[0].commit, "to": builds[1].commit, **rows}, indent=2))
        return
    counts = ", ".join(f"{len(groups[kind]):,} {kind}" for kind in KINDS[:3])
    echo_lines([f"{builds[0].name} to {builds[1].name}: {counts}"])
    for kind, group in groups.items():
        echo_lines(_listing(kind, group, limit) if group else [])


def _listing(kind: str, group: Sequence[Change], limit: int) -> Iterator[str]:
    yield from ("", "in neither dataset, and changed in the ledger" if kind == "rejected" else kind)
    yield from (f"  {one.id}  {one.source}:{one.path}  {'; '.join(one.why)}" for one in group[:limit])
    causes = Counter("; ".join(map(_cause, one.why)) for one in group[limit:])
    yield from (f"  and {count:,} more: {cause}" for cause, count in causes.most_common())


def _cause(why: str) -> str:
    """Without what is particular to one row."""
    if why.startswith("file moved"):
        return "file moved"
    return why if why.startswith(("parameter", "code", "tool", "licence")) else why.partition(":")[0]
