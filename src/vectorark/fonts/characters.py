"""A choice of characters, written as between a regular expression's brackets: `A-Za-z0-9`."""

import re
from collections.abc import Callable


def chooser(characters: str | None) -> Callable[[int], bool]:
    """Whether a code point is chosen. None chooses all. Only `-` is special, and only between two characters."""
    if characters is None:
        return lambda _: True
    chosen: set[int] = set()
    for first, last in re.findall("(.)(?:-(.))?", characters, re.DOTALL):
        if last and last < first:
            raise ValueError(f"the range {first}-{last} runs backwards; put a hyphen that stands for itself last")
        chosen.update(range(ord(first), ord(last or first) + 1))
    return chosen.__contains__
