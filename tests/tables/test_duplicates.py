import random

import pyarrow as pa
import pytest

from vectorark.tables.duplicates import WIDTHS, reject_duplicates
from vectorark.tables.ingest import row_id
from vectorark.tables.keys import Keys
from vectorark.tables.shards import put_shard


@pytest.mark.parametrize(("seed", "kinds", "rejected_share"), [(0, 40, 0.2), (1, 1, 0), (2, 10**9, 0), (3, 5, 1)])
def test_the_earliest_source_wins_then_the_lowest_id(seed, kinds, rejected_share, store, read):
    generator = random.Random(seed)
    order = generator.sample("abc", 3)

    def row(source, path):
        identity = row_id(source, path), "", source, path, "MIT"
        if generator.random() < rejected_share:
            return *identity, "normalise", "blank", "nothing", None
        return *identity, None, None, None, f"{generator.randrange(kinds):032x}"

    runs = [[row(source, f"{run}/{number}") for number in range(20)] for source in "abc" for run in range(2)]
    shards = [put_shard(store, run, [pa.field("signature", pa.string())]) for run in runs]
    keys = Keys(store, shards, WIDTHS)
    reject_duplicates(keys, order)
    before, after = read(shards, "signature"), read(keys.shards("curate"), "signature")

    for old, new in zip(before, after, strict=True):
        alike = [other for other in before if other["signature"] == old["signature"]]
        winner = min(alike, key=lambda other: (order.index(other["source"]), other["id"]))
        detail = "the same drawing as {id} ({source}: {path})".format(**winner)
        lost = {"stage": "curate", "reason": "duplicate", "detail": detail}
        assert new == (old if old["reason"] or old is winner else old | lost)
