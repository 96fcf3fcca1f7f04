"""Which licences a dataset may hold."""

import re
from fnmatch import fnmatchcase

from vectorark.settings import Licences


def objection(licence: str, licences: Licences) -> str | None:
    """Why a row with this licence is left out, if it is. Every licence in an expression must pass, even under OR."""
    for name in map(str.strip, re.split(r"\s(?:AND|OR)\s|[,;](?=\s*\S)", licence)):
        if denied := _matching(name, licences.deny):
            return f"{licence} matches {denied} in licences.deny"
        if not _matching(name, licences.allow):
            return f"{name.strip('()')} is not in licences.allow"
    return None


def _matching(name: str, patterns: tuple[str, ...]) -> str | None:
    return next((pattern for pattern in patterns if fnmatchcase(_plain(name), _plain(pattern))), None)


def _plain(name: str) -> str:
    """So that `CC BY 4.0` is `cc-by-4.0`."""
    return re.sub(r"[\s_()-]+", "-", name.casefold()).strip("-")
