"""The largest sources and licences, and the rest as one line."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from vectorark.report.ledger import Census, tally
from vectorark.report.sampling import Row

LISTED = 25


class Ranking(NamedTuple):
    total: int
    rows: list[Row]  # with `inputs` and `kept`
    rest: Row | None


def ranking(table: pa.Table) -> Ranking:
    rest = {name: pc.sum(table[name][LISTED:]).as_py() for name in ("inputs", "kept")}
    return Ranking(len(table), table[:LISTED].to_pylist(), rest if len(table) > LISTED else None)


def sources(census: Census, settings: Mapping[str, Any]) -> Ranking:
    """Each also has its `credit`, its `licence` if there is only one, and the `reason` for which it lost most."""
    largest = ranking(tally(census.outcomes, "source"))
    for row in largest.rows:
        reasons = tally(census.outcomes.filter(pc.field("source") == row["source"]), "reason")["reason"]
        row["reason"] = next(filter(None, reasons.to_pylist()), None)
        row["licence"] = row["first"] if row["first"] == row["last"] else None
        row["credit"] = settings.get(row["source"], {}).get("credit", "")
    return largest
