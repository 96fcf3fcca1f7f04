"""Which licences a dataset may hold."""

import re
from fnmatch import fnmatchcase

from vectorark.settings import Licences

_BETWEEN = re.compile(r"\s(?i:and|or(?!\s+(?:any\s+)?later)|[&+/])\s|[,;|](?=\s*\S)|/(?=[A-Z])")


def objection(licence: str, licences: Licences) -> str | None:
    """Why a row with this licence is left out, if it is. Every licence in an expression must pass, even under OR."""
    for name in map(str.strip, _BETWEEN.split(licence)):
        # A name may lack its version: `*-NC-*` must catch `CC BY-NC`.
        if denied := _matching(licences.deny, _plain(name), f"{_plain(name)}-"):
            return f"{licence} matches {denied} in licences.deny"
        if not _matching(licences.allow, _plain(name)):
            return f"{name.strip('()')} is not in licences.allow"
    return None


def _matching(patterns: tuple[str, ...], *names: str) -> str | None:
    return next((pattern for pattern in patterns for name in names if fnmatchcase(name, _plain(pattern))), None)


def _plain(name: str) -> str:
    """So that `CC BY 4.0` is `cc-by-4.0`."""
    return re.sub(r"[\s_()-]+", "-", name.casefold()).strip("-")
