"""The largest sources and licences, and the rest as one line."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import pyarrow.compute as pc

from vectorark.report.ledger import Census
from vectorark.report.sampling import Row

LISTED = 25


class Ranking(NamedTuple):
    total: int
    rows: list[Row]  # with `inputs` and `kept`
    rest: Row | None


def licences(census: Census) -> Ranking:
    return _ranking(census, "licence")


def sources(census: Census, settings: Mapping[str, Any]) -> Ranking:
    """Each also has its `credit`, its `licences` and the `reason` for which it lost most."""
    ranking = _ranking(census, "source")
    for row in ranking.rows:
        own = census._replace(counts=census.counts.filter(pc.equal(census.counts["source"], row["source"])))
        row["licences"] = own.tally("licence")["licence"].to_pylist()
        row["reason"] = next(filter(None, own.tally("reason")["reason"].to_pylist()), None)
        row["credit"] = settings.get(row["source"], {}).get("credit", "")
    return ranking


def _ranking(census: Census, key: str) -> Ranking:
    table = census.tally(key)
    rest = {name: pc.sum(table[name][LISTED:]).as_py() for name in ("inputs", "kept")}
    return Ranking(len(table), table[:LISTED].to_pylist(), rest if len(table) > LISTED else None)
