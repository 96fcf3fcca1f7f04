"""Of the rows that share a signature, keep one."""

from collections.abc import Sequence

import numpy as np

from vectorark.rejection import Reason
from vectorark.tables.keys import Keys, joined

WIDTHS = {"signature": 32, "id": 16}
_KEY = np.dtype([("signature", "S32"), ("rank", ">u4"), ("id", "S16"), ("row", ">u8")])


def reject_duplicates(keys: Keys, sources: Sequence[str]) -> None:
    """The row from the earliest of `sources` wins, then the one with the lowest id."""
    rows = np.flatnonzero(keys.kept)
    ranks = keys.by_source({source: rank for rank, source in enumerate(sources)})
    table = np.rec.fromarrays([keys.columns["signature"][rows], ranks[rows], keys.columns["id"][rows], rows], _KEY)
    np.asarray(table).view(f"S{_KEY.itemsize}").sort()  # big-endian, so the order of the bytes is that of the fields
    rows, signatures = table["row"].astype(np.int64), table["signature"]
    wins = np.append(True, signatures[1:] != signatures[:-1])[: len(rows)]
    losers, winners = rows[~wins], rows[wins][np.cumsum(wins)[~wins] - 1]
    order = np.argsort(losers)
    keys.reject(losers[order], Reason.DUPLICATE, joined("the same drawing as ", keys.names.take(winners[order])))
