"""`vectorark gc`: free the store of what nothing refers to."""

from collections.abc import Sequence
from contextlib import chdir
from pathlib import Path

import click

from vectorark.cli.paths import UserPath
from vectorark.cli.project import echo_lines, in_project, is_project
from vectorark.lineage.garbage import Needs, delete_garbage, find_garbage
from vectorark.tables.errors import BuildError
from vectorark.tables.store import Store

_SHOWN = 5


@click.command()
@click.option("--delete", is_flag=True, help="Delete what is listed.")
@click.option(
    "--also",
    "others",
    metavar="PROJECT",
    multiple=True,
    type=UserPath(exists=True, file_okay=False, resolve_path=True),
    help="Another project or clone that uses this store. May be repeated.",
)
@click.option("--ignore-missing", is_flag=True, help="Delete although some revision's outputs are not in DVC's cache.")
def gc(delete: bool, others: Sequence[Path], ignore_missing: bool) -> None:
    """List the store's files that no git revision, checkpoint or build refers to."""
    with in_project():
        store = Store.of_project()
        if store.is_local and not store.root.is_dir():
            echo_lines([f"there is no store at {store.root.parent} yet, so nothing to collect"])
            return
        with store.locked():
            needs = _needs(others)
            garbage = find_garbage(store, needs)
            if needs.unread:
                _report(needs.unread, refuse=delete and not (store.is_local or ignore_missing))
            echo_lines(f"{stored.digest}  {stored.size:>13,}" for stored in garbage.objects)
            if delete:
                delete_garbage(store, garbage)
    megabytes = sum(stored.size for stored in garbage.objects) / 1e6
    amount = f"{len(garbage.objects):,} files ({megabytes:,.1f} MB) and {len(garbage.records):,} records"
    done = f"deleted {amount}" if delete else f"`vectorark gc --delete` would delete {amount}"
    click.echo(f"{done}; {garbage.kept:,} files stay")


def _needs(others: Sequence[Path]) -> Needs:
    needs = Needs()
    for project in (Path.cwd(), *others):
        if not is_project(project):
            raise BuildError(f"{project} is not a project's top folder")
        with chdir(project):
            needs.add_project()
    return needs


def _report(unread: Sequence[str], refuse: bool) -> None:
    """A folder store holds only copies of what DVC carries. An object store may hold the only one."""
    names = ", ".join(unread[:_SHOWN]) + (f" and {len(unread) - _SHOWN:,} more" if len(unread) > _SHOWN else "")
    message = f"DVC's cache lacks {names}, so what they refer to is not known; `dvc fetch --all-commits` gets them"
    if refuse:
        raise BuildError(f"{message}. To delete anyway, add --ignore-missing")
    echo_lines([f"warning: {message}"], err=True)
