"""The text that a model learns to write for a row of the dataset. It needs nothing but the row."""

import re

from vectorark.model.params import Target

_PATH_DATA = re.compile(r'<path d="([^"]*)"')
_THREE_DECIMALS = re.compile(r"-?[0-9]+\.[0-9]{3,}")


def column_of(target: Target) -> str:
    return "polygons" if target == "polygons" else "svg"


def text_of(cell: str, target: Target) -> str:
    """From the row's cell in that column. Commands are each path's data on a line, to two decimals."""
    if target != "commands":
        return cell
    return _THREE_DECIMALS.sub(
        lambda number: f"{round(float(number[0]), 2) + 0:g}", "\n".join(_PATH_DATA.findall(cell))
    )
