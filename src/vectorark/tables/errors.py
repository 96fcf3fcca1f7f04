"""A fault that stops the build, as opposed to one that rejects a row."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

REFUSED_MEMORY = 12  # the exit status of a supervised child that could not allocate


class BuildError(Exception):
    """The message names the cause and, where there is one, the remedy."""


@contextmanager
def reported() -> Iterator[None]:
    """End a script with the message and exit status 1, without a traceback."""
    try:
        yield
    except (BuildError, OSError) as error:
        sys.exit(f"error: {error}")
