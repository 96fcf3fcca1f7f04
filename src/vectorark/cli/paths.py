"""Paths as users type them. A shell leaves the ~ in `--out=~/x` and in `"~/My Drawings"` as it is."""

import os
from pathlib import Path
from typing import Any

import click


def at_home(text: str) -> str:
    return os.path.expanduser(text) if text == "~" or text.startswith("~/") else text  # noqa: PTH111


class UserPath(click.Path):
    def __init__(self, **checks: Any) -> None:
        super().__init__(path_type=Path, **checks)

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(at_home(os.fspath(value)), param, ctx)
