"""What the scripts of pipelines/readable share."""

import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path

from vectorark.model.readable.params import Recipe, load_recipe
from vectorark.tables.code import code_of
from vectorark.tables.errors import reported
from vectorark.tables.orphan import end_with_dvc


@contextmanager
def run_stage() -> Iterator[tuple[Recipe, list[Path]]]:
    """Read `PARAMS PATH... section.key=value...` from the command line. A BuildError ends the script."""
    end_with_dvc()
    with reported():
        params, *rest = sys.argv[1:]
        paths = list(takewhile(lambda word: "=" not in word, rest))
        yield load_recipe(params, rest[len(paths) :]), list(map(Path, paths))


def write_code_versions(scripts: Iterable[Path], folder: Path) -> None:
    """For each script, list the code and tools that it imports, for DVC to compare."""
    folder.mkdir(parents=True, exist_ok=True)
    for script in scripts:
        (folder / f"{script.stem}.json").write_text(json.dumps(code_of(script.resolve())._asdict(), indent=1) + "\n")
