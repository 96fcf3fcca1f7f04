"""`vectorark init`: a new git and DVC project."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import click
from ruamel.yaml import YAML, CommentedMap, RoundTripRepresenter, SafeRepresenter

from vectorark.cli.paths import UserPath
from vectorark.cli.project import explained
from vectorark.fonts.limits import is_font
from vectorark.model.extra import training_obstacle
from vectorark.pipeline import takedowns
from vectorark.tables.quarantine import HEADER

# pyproject.toml puts the same paths into the wheel.
PROJECT = (
    "dvc.yaml",
    "params.yaml",
    ".dvcignore",
    ".dvc/config",
    ".dvc/.gitignore",
    "stages",
    "training",
    "eval",
    "pipelines",
)
UNKNOWN_LICENCE = "unknown"
_QUARANTINED_STAGES = ("normalise", "polygonise", "curate", "render", "evaluate")
# The report's pictures stay out of git, where no takedown could reach them.
_IGNORED = """\
__pycache__/
/.venv/
/.vectorark/
/data/
/models/
/reports/index.html
/reports/provenance.json
/dvc_plots/
"""


@click.command()
@click.argument("folder", metavar="DIR", type=UserPath(file_okay=False))
@click.option(
    "--source",
    "sources",
    multiple=True,
    type=UserPath(exists=True),
    help="A font, or a folder, archive or table of SVGs or fonts, used in place of the demo corpus. May be repeated.",
)
def init(folder: Path, sources: Sequence[Path]) -> None:
    """Make DIR a git and DVC project, ready for `dvc repro`."""
    for source in sources:
        if folder.resolve().is_relative_to(source.resolve()):
            raise click.ClickException(f"the project cannot lie inside its source {source}; choose another DIR")
    if taken := [name for name in (*PROJECT, "quarantine", takedowns.TAKEDOWNS.name) if (folder / name).exists()]:
        raise click.ClickException(f"{folder} already has {', '.join(taken)}; choose another DIR")
    try:
        subprocess.run(["git", "init", "--quiet", "--", folder], check=True)
        _copy_project(folder)
        if sources:
            _set_sources(folder, sources)
    except (OSError, subprocess.CalledProcessError) as error:
        raise click.ClickException(f"cannot make the project: {explained(error)}") from None
    click.echo(f"Made {folder}. To build its dataset, run `{_dvc()} repro render` there.")
    obstacle = training_obstacle()
    click.echo(f"Note: {obstacle}." if obstacle else "Without `render`, that goes on to train and evaluate.")
    if sources:
        click.echo(f"Each source's licence is recorded as {UNKNOWN_LICENCE!r} until you set it in params.yaml.")
    if any(is_font(source.name) and source.is_file() for source in sources):
        click.echo("A font family lies wholly in one split, so it takes many families to fill all three.")


def _dvc() -> str:
    """The DVC that was installed with vectorark, which the PATH lacks until the environment is activated."""
    own, found = Path(sys.executable).with_name("dvc"), shutil.which("dvc")
    return shlex.quote(str(own)) if own.exists() and not (found and own.samefile(found)) else "dvc"


def _copy_project(folder: Path) -> None:
    package = Path(__file__).parents[1]
    template = package / "project" if (package / "project").exists() else package.parents[1]  # a wheel, or a checkout
    (folder / ".dvc").mkdir(exist_ok=True)
    for name in PROJECT:
        if (template / name).is_dir():
            shutil.copytree(
                template / name,
                folder / name,
                ignore=shutil.ignore_patterns("__pycache__", "dvc.lock"),
                copy_function=shutil.copyfile,
            )
        else:
            shutil.copyfile(template / name, folder / name)
    (folder / "quarantine").mkdir()
    for stage in _QUARANTINED_STAGES:
        (folder / "quarantine" / f"{stage}.jsonl").write_text(HEADER + "\n")
    (folder / takedowns.TAKEDOWNS).write_text(takedowns.HEADER + "\n")
    with (folder / ".gitignore").open("a") as ignored:
        ignored.write("\n" * (ignored.tell() > 0) + _IGNORED)


class _NullsSpelledOut(RoundTripRepresenter):
    """The usual one leaves them blank, and params.yaml's comments speak of null."""


_NullsSpelledOut.add_representer(type(None), SafeRepresenter.represent_none)


def _set_sources(folder: Path, sources: Sequence[Path]) -> None:
    yaml = YAML()
    yaml.width, yaml.preserve_quotes, yaml.Representer = 4096, True, _NullsSpelledOut
    entries = CommentedMap()
    for name, path in _named(sources):
        # A source inside the project moves with it.
        inside = path.is_relative_to(folder.resolve())
        entries[name] = CommentedMap(path=str(path.relative_to(folder.resolve()) if inside else path))
        entries[name].insert(1, "licence", UNKNOWN_LICENCE, comment="set it: every row and the dataset card carry it")
    params = yaml.load(folder / "params.yaml")
    params["sources"], params["demo"] = entries, {}
    params.yaml_set_comment_before_after_key("demo", before="\n")
    params.yaml_set_comment_before_after_key("ingest", before="\n")
    yaml.dump(params, folder / "params.yaml")


def _named(sources: Sequence[Path]) -> Iterator[tuple[str, Path]]:
    """Each source's stem, made fit to be a DVC stage's name, and numbered if it is taken."""
    taken = set()
    for path in dict.fromkeys(Path(os.path.abspath(source)) for source in sources):  # noqa: PTH100
        stem = path.name if path.is_dir() else re.sub(r"(\.tar|\.jsonl)$", "", path.stem, flags=re.IGNORECASE)
        name = stem = re.sub(r"[^\w-]+", "-", stem).strip("-")[:72] or "source"
        number = 1
        while name.lower() in taken:
            number += 1
            name = f"{stem}-{number}"
        taken.add(name.lower())
        yield name, path
