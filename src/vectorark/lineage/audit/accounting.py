"""Every input is in every stage's output and in the ledger, once, and the dataset holds exactly the kept ones."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vectorark.lineage.builds import REPORT, row_outputs
from vectorark.lineage.reading import read_stream, rows_with, shards_of
from vectorark.pipeline.identity import split_of
from vectorark.pipeline.provenance import Provenance
from vectorark.pipeline.takedowns import TAKEDOWNS, read_takedowns
from vectorark.tables.dataset import SPLITS
from vectorark.tables.errors import BuildError
from vectorark.tables.shards import IDENTITY, VERDICT, Shard

_KEYS = ("tier", "signature", "fingerprint")


def follow_rows(provenance: Provenance, problems: list[str]) -> pa.Table:
    """Each input's identity, its keys, and its verdict before the last stage. Faults on the way go into `problems`."""
    outputs = [shards_of(folders) for folders in row_outputs(provenance).values()]
    if len(set(map(len, outputs))) > 1:
        raise BuildError("the stages' outputs have different numbers of shards")
    parts = []
    for versions in zip(*outputs, strict=True):
        tables = [read_stream(folder, shard.name) for folder, shard in versions]
        problems += _originals(tables[0])
        for (folder, shard), table, before in zip(versions, tables, [tables[0], *tables], strict=False):
            problems += (f"{folder}/{shard.name} {fault}" for fault in _faults(shard, table, before))
        columns = {name: table[name] for table in tables for name in table.schema.names}
        parts.append(pa.table({name: columns[name] for name in (*IDENTITY, *VERDICT, *_KEYS)}))
    return pa.concat_tables(parts)


def ledger_faults(ledger: pa.Table, inputs: pa.Table, last: str) -> Iterator[str]:
    repeated = (one["values"] for one in pc.value_counts(ledger["id"]).to_pylist() if one["counts"] > 1)
    yield from (f"the ledger has {name} more than once" for name in repeated)
    yield from _compare("the ledger", ledger.select(IDENTITY), inputs.select(IDENTITY))
    earlier = ledger.filter(pc.not_equal(ledger["stage"], last)).select(["id", *VERDICT])
    yield from _compare("the ledger", earlier, inputs.filter(inputs["stage"].is_valid()).select(["id", *VERDICT]))
    outcomes = pc.if_else(ledger["reason"].is_null(), "kept", "rejected")
    wrong = pc.or_(
        pc.not_equal(outcomes, ledger["outcome"]).fill_null(True),
        pc.xor(ledger["reason"].is_null(), ledger["stage"].is_null()),
    )
    yield from (f"the ledger's outcome for {name} contradicts its reason" for name in ledger["id"].filter(wrong))


def dataset_faults(views: pa.Table, ledger: pa.Table, inputs: pa.Table, each: int) -> Iterator[str]:
    """`views` has the identity, tier and split of each row of the dataset."""
    kept = inputs.filter(pc.is_in(inputs["id"], ledger["id"].filter(ledger["reason"].is_null())))
    splits = pa.array([split_of(sha256) for sha256 in kept["sha256"].to_pylist()], pa.string())
    expected = kept.append_column("split", splits).select(views.schema.names)
    yield from _compare("the dataset", views, expected.take(np.repeat(np.arange(len(kept)), each)))


def report_faults(views: pa.Table, ledger: pa.Table) -> Iterator[str]:
    if not Path(REPORT).exists():
        return
    report = json.loads(Path(REPORT).read_bytes())
    parts = {name: ledger.filter(pc.equal(ledger["source"], name)) for name in report["sources"]}
    for claim, rows in [(report, ledger), *((report["sources"][name], rows) for name, rows in parts.items())]:
        reasons = Counter(rows["reason"].drop_null().to_pylist())
        counted = {"inputs": len(rows), "kept": len(rows) - reasons.total(), "rejected": reasons.total()}
        for key, count in (counted | {"reasons": dict(reasons)}).items():
            yield from [f"{REPORT} gives {claim[key]} as {key}; the ledger has {count}"] if claim[key] != count else []
    for split in SPLITS:
        tiers = Counter(views["tier"].filter(pc.equal(views["split"], split)).to_pylist())
        if Counter(report["splits"][split]) != tiers + Counter(rows=tiers.total()):
            yield f"{REPORT} gives {report['splits'][split]} for {split}; the dataset has {dict(tiers)}"


def takedown_faults(inputs: pa.Table, first: str) -> Iterator[str]:
    listed = rows_with(inputs, "sha256", [entry.sha256 for entry in read_takedowns()])
    held = listed.filter(pc.not_equal(listed["stage"].fill_null(""), first))
    yield from (f"{name} is in {TAKEDOWNS}, and the outputs still hold it; run `dvc repro`" for name in held["id"])


def _originals(table: pa.Table) -> Iterator[str]:
    for row in table.select(["id", "sha256", "reason", "original"]).to_pylist():
        if not row["reason"] and hashlib.sha256(row["original"] or b"").hexdigest() != row["sha256"]:
            yield f"the original bytes of {row['id']} do not have its sha256"


def _faults(shard: Shard, table: pa.Table, before: pa.Table) -> Iterator[str]:
    rejected = table.select(VERDICT).filter(table["stage"].is_valid()).to_pylist()
    if len(table) != shard.rows or Counter(f"{row['stage']}/{row['reason']}" for row in rejected) != shard.rejected:
        yield f"has {len(table):,} rows, {len(rejected):,} of them rejected, which is not what its manifest gives"
    if not table.select(IDENTITY).equals(before.select(IDENTITY)):
        raise BuildError(f"{shard.name} does not have the rows that the stage before it wrote")
    settled = before["stage"].is_valid()
    if not table.select(VERDICT).filter(settled).equals(before.select(VERDICT).filter(settled)):
        yield "changes the verdict on a row that an earlier stage rejected"


def _compare(what: str, found: pa.Table, expected: pa.Table) -> Iterator[str]:
    if not found.sort_by("id").equals(expected.sort_by("id")):
        have, want = (Counter(zip(*table.to_pydict().values(), strict=True)) for table in (found, expected))
        yield from (f"{what} lacks the row {_named(found, row)}" for row in want - have)
        yield from (f"{what} has a row too many: {_named(found, row)}" for row in have - want)


def _named(table: pa.Table, row: Sequence[object]) -> str:
    return ", ".join(f"{name} {value}" for name, value in zip(table.schema.names, row, strict=True))
