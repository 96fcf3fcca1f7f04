import random

import numpy as np
import pytest

from vectorark.pipeline.licences import objection
from vectorark.pipeline.near import FINGERPRINT_BYTES, REACH
from vectorark.pipeline.rows import Curated
from vectorark.pipeline.selection import select
from vectorark.pipeline.takedowns import Takedown
from vectorark.settings import Licences, Settings, Source
from vectorark.tables.ingest import row_id
from vectorark.tables.shards import IDENTITY, VERDICT, arrow_type, get_columns, put_shard, rows_of
from vectorark.tables.store import Store

COLUMNS = IDENTITY + VERDICT + Curated._fields


@pytest.fixture(autouse=True)
def several_batches(monkeypatch):
    monkeypatch.setattr("vectorark.pipeline.selection._BATCH_ROWS", 16)


def random_row(generator, source, path):
    """Drawings lie along a line, so that nearness is not transitive."""
    identity = (
        row_id(source, path),
        generator.randbytes(32).hex(),
        source,
        path,
        generator.choice(["MIT"] * 5 + ["GPL"]),
    )
    picture = bytes([0, 9, generator.randrange(256), 60 * generator.randrange(3)]).ljust(FINGERPRINT_BYTES, b"\0")
    if generator.random() < 0.15:
        return *identity, "polygonise", "poor-fit", "?", None, None, None, None, picture if source == "b" else None
    split = generator.choice(["train"] * 6 + ["test", "validation"])
    return *identity, None, None, None, "easy", split, 9, f"{generator.randrange(300):032x}", picture


def first_copy(row, others):
    def gap(other):
        return np.abs(np.subtract(list(row["fingerprint"]), list(other["fingerprint"]))).max()

    same = [other for other in others if other["signature"] == row["signature"]]
    return next(iter(same + [other for other in others if gap(other) <= REACH]), None)


def by_all_pairs(rows, order, removed):
    def judge(verdict):
        for row, found in [(row, verdict(row)) for row in rows if not row["reason"]]:
            row.update(zip(VERDICT, ("curate", *found), strict=True) if found else ())

    def duplicate(row):
        alike = [other for other in rows if not other["reason"] and other["signature"] == row["signature"]]
        winner = min(alike, key=lambda other: (order.index(other["source"]), other["id"]))
        return winner is not row and ("duplicate", "the same drawing as {id} ({source}: {path})".format(**winner))

    def leak(row):
        guards = [other | {"split": "benchmark"} for other in rows if other["source"] == "b" and other["fingerprint"]]
        guards += [other for other in rows if not other["reason"] and other["split"] != "train"]
        match = row["split"] == "train" and first_copy(row, guards)
        return match and ("near-duplicate", "nearly the same as {split} row {id} ({source}: {path})".format(**match))

    gone = "taken-down", f"a copy of {removed['sha256']}, which is on the takedown list"
    judge(lambda row: first_copy(row, [removed]) and gone)
    judge(lambda row: row["source"] == "b" and ("benchmark", "a benchmark's rows stay out of the dataset"))
    judge(lambda row: row["licence"] == "GPL" and ("licence", "GPL matches gpl* in licences.deny"))
    judge(duplicate)
    judge(leak)
    return rows


@pytest.mark.parametrize("seed", range(3))
def test_every_verdict_is_that_of_comparing_all_pairs_however_rows_are_sharded(seed, tmp_path):
    generator = random.Random(seed)
    order = generator.sample("abc", 3)
    sources = {name: Source(path=name, licence="MIT", benchmark=name == "b") for name in order}
    settings = Settings(sources=sources, licences=Licences(deny=("gpl*",)))
    sizes = {"a": 90, "b": 18, "c": 90}
    rows = {name: [random_row(generator, name, f"{number:03}") for number in range(sizes[name])] for name in "abc"}
    named = [dict(zip(COLUMNS, row, strict=True)) for name in "abc" for row in rows[name]]
    removed = dict(next(row for row in named if not row["reason"]))
    takedown = Takedown(
        sha256=removed["sha256"], signature=removed["signature"], fingerprint=removed["fingerprint"].hex()
    )
    expected = by_all_pairs(named, order, removed)
    reasons = {None, "poor-fit", "taken-down", "benchmark", "licence", "duplicate", "near-duplicate"}
    assert {row["reason"] for row in expected} == reasons

    store = Store(tmp_path)
    with store.locked():
        for size in (7, 100):
            runs = [own[start : start + size] for own in rows.values() for start in range(0, len(own), size)]
            shards = [put_shard(store, run, arrow_type(Curated)) for run in runs]
            chosen = select(store, shards, settings, [Takedown(sha256="0" * 64), takedown])
            found = [row for shard in chosen for row in rows_of(get_columns(store, [shard.digest]), COLUMNS)]
            assert found == [tuple(row.values()) for row in expected]


@pytest.mark.parametrize(
    ("licence", "expected"),
    [
        ("mit", None),
        ("CC BY 4.0", None),
        ("(MIT OR cc-by-sa-4.0)", None),
        ("CC-BY-NC-4.0", "CC-BY-NC-4.0 matches *-NC-* in licences.deny"),
        ("MIT, CC BY-NC 3.0", "MIT, CC BY-NC 3.0 matches *-NC-* in licences.deny"),
        ("MIT AND GPL-2.0-or-later", "GPL-2.0-or-later is not in licences.allow"),
        ("CC BY-NC", "CC BY-NC matches *-NC-* in licences.deny"),
        ("CC-BY-4.0 and GPL-3.0", "GPL-3.0 is not in licences.allow"),
        ("CC-BY-4.0 / GPL-3.0", "GPL-3.0 is not in licences.allow"),
        ("CC-BY-4.0/GPL-3.0|MIT", "GPL-3.0 is not in licences.allow"),
        ("CC BY 3.0 or later", None),
        ("MIT-0", "MIT-0 is not in licences.allow"),
        ("unknown", "unknown is not in licences.allow"),
        (" ", " is not in licences.allow"),
    ],
)
def test_a_licence_must_be_allowed_and_not_denied(licence, expected):
    assert objection(licence, Licences(allow=("MIT", "CC-BY-*"), deny=("*-NC-*",))) == expected
    assert objection(licence, Licences()) is None
