"""The rows to score: of the test split, of a benchmark source, or of a folder of images."""

import hashlib
import heapq
import json
import os
import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from vectorark.evaluation.params import Benchmark, EvalParams
from vectorark.model.ancestry import unseen_ids
from vectorark.pipeline.near import without_copies
from vectorark.pipeline.stage import Stage
from vectorark.pipeline.takedowns import read_takedowns
from vectorark.rejection import Reason
from vectorark.scoring.matching import UNTIERED
from vectorark.tables.dataset import read_split
from vectorark.tables.shards import IDENTITY, Shard, get_columns
from vectorark.tables.store import digest_of

_KEYS = "id", "sha256", "signature", "fingerprint"


class Item(NamedTuple):
    id: str
    sha256: str
    source: str
    path: str
    licence: str
    tier: str | None  # None if only its segments can tell
    content: bytes | Path  # an SVG, or where an image lies


class Sample(NamedTuple):
    items: list[Item]  # in order of source and path
    rows: int  # that the benchmark has
    seen: int = 0  # of those, left out because the model or an ancestor learnt from a copy


def of_test_split(
    stage: Stage,
    dataset: Path,
    curated: str,
    checkpoints: Sequence[Path],
    benchmark: Benchmark,
    params: EvalParams,
    ids: Collection[str] | None,
) -> Sample:
    """A parent model may have trained on rows that are in today's test split."""
    views = read_split(dataset, "test")
    keys = _table(stage, stage.read(curated), _KEYS, pc.field("split") == "test")
    unseen, present = unseen_ids(keys.filter(pc.is_in(keys["id"], views["id"])), checkpoints), _places(views)
    items = items_of_views(views, _chosen(unseen if ids is None else unseen.intersection(ids), params))
    return Sample(_tiered(items, benchmark), len(present), len(present) - len(unseen))


def items_of_views(views: pa.Table, ids: Iterable[str]) -> list[Item]:
    """Held-out views are upright, so all those of a drawing have one `svg`."""
    rows = _rows(views.select([*IDENTITY, "tier", "svg"]), ids)
    return _in_order(_item(row, row["tier"], row["svg"].encode()) for row in rows)


def of_source(
    stage: Stage, benchmark: Benchmark, ingested: str, curated: str, checkpoints: Sequence[Path], params: EvalParams
) -> Sample:
    """Every SVG counts, whether or not it converts: leaving out the awkward ones would flatter every system."""
    shards = [shard for shard in stage.read(curated) if shard.source == benchmark.source]
    svgs = pc.field("stage") != "ingest"
    keys = _allowed(_table(stage, shards, (*_KEYS, "tier"), svgs & (pc.field("reason") != str(Reason.TAKEN_DOWN))))
    unseen = unseen_ids(keys, checkpoints)
    chosen = _chosen(unseen, params)
    tiers = {row["id"]: row["tier"] for row in _rows(keys, chosen)}
    wanted = pc.field("id").isin(pa.array(chosen, pa.string()))
    originals = _table(stage, stage.read(f"{ingested}/{benchmark.source}"), (*IDENTITY, "original"), wanted)
    items = (_item(row, tiers[row["id"]], row["original"]) for row in originals.to_pylist())
    return Sample(_tiered(_in_order(items), benchmark), keys.num_rows, keys.num_rows - len(unseen))


def _allowed(keys: pa.Table) -> pa.Table:
    """Without the copies of drawings that were taken down. Curate looks for those only among the rows that it keeps."""
    entries = [entry for entry in read_takedowns() if entry.fingerprint]
    signatures = pa.array([entry.signature for entry in entries], pa.string())
    fingerprints = [bytes.fromhex(entry.fingerprint or "") for entry in entries]
    return without_copies(keys, pa.table({"signature": signatures, "fingerprint": fingerprints}))


def _tiered(items: list[Item], benchmark: Benchmark) -> list[Item]:
    return [item._replace(tier=named_tier(item.path, benchmark.tiers)) for item in items] if benchmark.tiers else items


def named_tier(path: str, tiers: Sequence[str]) -> str:
    """The tier that a folder of the path is called, or failing that, the first that is a word of the path."""
    names, folders = {tier.casefold(): tier for tier in tiers}, path.casefold().split("/")[:-1]
    return next((names[word] for word in (*folders, *re.split(r"[\W_]+", path.casefold())) if word in names), UNTIERED)


def of_images(name: str, folder: Path, listing: Path, params: EvalParams) -> Sample:
    """An image's tier is its top folder. Its id is not a row's: ids choose the sample, so reports rest on these."""
    barred, items = {entry.sha256 for entry in read_takedowns()}, {}
    for file, sha256 in json.loads(listing.read_text()).items():
        path = os.fsencode(file).decode(errors="backslashreplace")
        key, tier = digest_of([name, path])[:16], path.partition("/")[0] if "/" in path else UNTIERED
        if sha256 not in barred:
            items[key] = Item(key, sha256, name, path, "", tier, folder / file)
    return Sample(_in_order(items[key] for key in _chosen(items, params)), len(items))


def _item(row: dict[str, Any], tier: str | None, svg: bytes) -> Item:
    return Item(**{name: row[name] for name in IDENTITY}, tier=tier, content=svg)


def _table(stage: Stage, shards: Sequence[Shard], names: Sequence[str], where: pc.Expression) -> pa.Table:
    tables = (pa.table(get_columns(stage.store, [shard.digest])) for shard in shards)
    return pa.concat_tables(table.filter(where).select(names) for table in tables)


def _chosen(ids: Iterable[str], params: EvalParams) -> list[str]:
    """Those whose hashes with the seed are least, so that a sample changes little as its benchmark grows."""
    if params.max_rows is None:
        return list(ids)
    return heapq.nsmallest(params.max_rows, ids, lambda name: hashlib.sha256(f"{params.seed} {name}".encode()).digest())


def _places(table: pa.Table) -> dict[str, int]:
    return {name: place for place, name in enumerate(table["id"].to_pylist())}


def _rows(table: pa.Table, ids: Iterable[str]) -> list[dict[str, Any]]:
    places = _places(table)
    return [table.slice(places[name], 1).to_pylist()[0] for name in ids]


def _in_order(items: Iterable[Item]) -> list[Item]:
    return sorted(items, key=lambda item: (item.source, item.path, item.id))
