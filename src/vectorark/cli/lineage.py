"""`vectorark lineage`: from a row to its file, and from a file to its rows."""

import json
from collections.abc import Iterator
from typing import Any

import click

from vectorark.cli.paths import at_home
from vectorark.cli.project import echo_lines, in_project
from vectorark.lineage.find import name_of
from vectorark.lineage.trace import rejections, trace
from vectorark.tables.history import Version, revision, workspace


@click.command()
@click.argument("query", metavar="ID|PATH", required=False)
@click.option("--rejected", is_flag=True, help="List the rejected inputs, a line each: all, or those at ID|PATH.")
@click.option("--rev", metavar="REV", help="Ask about the build in this git revision, not the one in the workspace.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with the hash of every file of code.")
def lineage(query: str | None, rejected: bool, rev: str | None, as_json: bool) -> None:
    """Show where a row came from, or what became of a file.

    Give a row's id or SHA-256, a path in a source, SOURCE:PATH, or a file, archive or folder on disk.
    """
    if query is None and not rejected:
        raise click.UsageError("give an ID or a PATH, or --rejected to list every rejected input")
    with in_project() as here:
        build, query = revision(rev) if rev else workspace(), query and at_home(query)
        answer = rejections(build, query, here) if rejected else trace(build, query or "", here)
    if as_json:
        click.echo(json.dumps(answer, indent=2))
    elif rejected:
        echo_lines("{source}:{path}: {reason}: {detail}".format(**row) for row in answer["rows"])
        echo_lines([f"{len(answer['rows']):,} of {answer['inputs']:,} inputs rejected"], err=True)
    else:
        echo_lines(_story(answer))


def _story(answer: dict[str, Any]) -> Iterator[str]:
    for row in answer["rows"]:
        yield from (f"row {row['id']}", *(f"  {label:<11}{text}" for label, text in _facts(row) if text), "")
    yield from (
        f"{_named(one)} cannot be read here, and may have trained on it" for one in answer["unread_checkpoints"]
    )
    yield from _build(answer["build"])


def _facts(row: dict[str, Any]) -> Iterator[tuple[str, str | None]]:
    yield from ((name, row[name]) for name in ("source", "path", "file", "member", "sha256", "licence", "credit"))
    if row["outcome"] == "kept":
        yield "outcome", f"kept, in {row['split']}"
    else:
        yield "outcome", f"rejected by {row['stage']} as {row['reason']}: {row['detail']}"
    for view in row["views"]:
        recipe = {name: value for name, value in view.items() if name not in ("file", "row")}
        yield "view", f"row {view['row']} of {view['file']}: {_pairs(recipe)}"
    yield from (("copy", f"{name_of(copy)}, rejected as {copy['reason']}") for copy in row["copies"])
    yield from (("trained", name) for name in [*map(_named, row["checkpoints"])] or ["no checkpoint"])


def _build(build: dict[str, Any]) -> Iterator[str]:
    yield f"dataset {build['dataset']}, built by vectorark {build['vectorark']}"
    for name, stage in build["stages"].items():
        yield f"  {name:<10} code {stage['code'][:16]}; {_pairs(stage['tools'])}"
        for section, values in stage["params"].items():
            yield f"{'':<13}{section}: {_pairs(values) if isinstance(values, dict) else values}"


def _named(checkpoint: dict[str, Any]) -> str:
    return str(Version(checkpoint["path"], checkpoint["revisions"], None))


def _pairs(values: dict[str, Any]) -> str:
    return ", ".join(f"{name} {value}" for name, value in values.items())
