"""Samples that depend on the data alone."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, zip_longest
from typing import Any

Row = dict[str, Any]


def shuffled(names: Iterable[str]) -> list[str]:
    return sorted(names, key=lambda name: hashlib.sha256(name.encode()).digest())


def varied(rows: Iterable[Row], count: int) -> list[Row]:
    """Each source in turn gives the row with its lowest id, which is a hash."""
    by_source = defaultdict(list)
    for _, row in sorted({row["id"]: row for row in rows}.items()):
        by_source[row["source"]].append(row)
    return list(filter(None, chain.from_iterable(zip_longest(*by_source.values()))))[:count]
