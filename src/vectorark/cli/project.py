"""What the commands that work on a project share."""

import re
from collections.abc import Iterable, Iterator
from contextlib import chdir, contextmanager
from pathlib import Path

import click
import pyarrow as pa

from vectorark.tables.errors import BuildError
from vectorark.tables.startup import spare_pandas
from vectorark.tables.text import printable


def explained(error: Exception) -> str:
    if isinstance(error, FileNotFoundError) and error.filename == "git":
        return "git is not on the PATH; install it, as with `apt install git`"
    return "\n  ".join(map(printable, re.split("\n *", str(error))))


def is_project(folder: Path) -> bool:
    return (folder / "dvc.yaml").exists() and (folder / ".dvc").is_dir()


@contextmanager
def in_project() -> Iterator[Path]:
    """Work in the project's top folder, and give the folder that the command was typed in."""
    spare_pandas()
    here = Path.cwd()
    top = next(filter(is_project, (here, *here.parents)), None)
    if top is None:
        raise click.ClickException(f"{printable(here)} is not inside a project; `vectorark init DIR` makes one")
    try:
        with chdir(top):
            yield here
    except BrokenPipeError:
        raise  # click ends quietly when the reader has gone
    except pa.ArrowException as error:
        cause = printable(error)
        raise click.ClickException(f"a file of the build is damaged ({cause}); `vectorark audit` names it") from None
    except (BuildError, OSError) as error:
        raise click.ClickException(explained(error)) from None


def echo_lines(lines: Iterable[str], err: bool = False) -> None:
    for line in lines:
        click.echo(printable(line), err=err)
