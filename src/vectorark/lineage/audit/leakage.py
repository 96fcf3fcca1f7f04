"""No training row copies a validation, test or benchmark row: by its keys, and by what the dataset really holds."""

import hashlib
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vectorark.lineage.builds import DATASET
from vectorark.lineage.reading import dataset_files, rows_with
from vectorark.pipeline.curate import signature_of
from vectorark.pipeline.fingerprint import fingerprint
from vectorark.pipeline.near import copies_among
from vectorark.pipeline.paints import paints_of
from vectorark.polygon.rounded import to_geometry
from vectorark.polygon.text import parse_polygons
from vectorark.svg.drawing import Drawing
from vectorark.tables.errors import BuildError

_HASHED = ("image", "svg", "polygons")
_SCHEMA = pa.schema(
    [("id", pa.string()), ("split", pa.string()), ("signature", pa.string()), ("fingerprint", pa.binary())]
    + [(name, pa.binary()) for name in _HASHED]
)


class Pair(NamedTuple):
    train: str  # the rows' ids
    held_out: str
    split: str  # of the second

    def __str__(self) -> str:
        return f"train row {self.train} copies {self.split} row {self.held_out}"


def leaks_by_keys(views: pa.Table, inputs: pa.Table, benchmarks: Collection[str]) -> Iterator[str]:
    """With the hashes, signatures and fingerprints that curate wrote, and the splits that the rows are really in."""
    rows = views.group_by(["id", "sha256", "split"], use_threads=False).aggregate([])
    places = pc.index_in(rows["id"], inputs["id"])
    for name in ("signature", "fingerprint"):
        rows = rows.append_column(name, inputs[name].take(places))
    guards = rows_with(inputs, "source", benchmarks)
    guards = guards.append_column("split", pa.repeat("benchmark", len(guards))).select(rows.schema.names)
    rows = pa.concat_tables([rows, guards.filter(guards["fingerprint"].is_valid())])
    pairs = {*_equal(rows, "sha256"), *_near(rows.filter(rows["fingerprint"].is_valid()))}
    return map(str, sorted(pairs))


def lookalikes() -> list[Pair]:
    """Pairs whose pictures or texts in the dataset are alike, whatever their keys say.

    A drawing may come to look like another once it is fitted, turned or traced, so a pair is a leak only if one of its
    rows is not what its original gives.
    """
    parts = [
        pa.Table.from_pylist([_keys(split, row) for row in batch.to_pylist()], _SCHEMA)
        for split, table in dataset_files(DATASET)
        for batch in table.select(["id", "paints", *_HASHED]).to_batches(256)
    ]
    rows = pa.concat_tables([_SCHEMA.empty_table(), *parts])
    return sorted({*_near(rows), *(pair for name in _HASHED for pair in _equal(rows, name))})


def _keys(split: str, row: dict[str, Any]) -> dict[str, Any]:
    try:
        drawing = Drawing(to_geometry(parse_polygons(row["polygons"])), paints_of(row["paints"]))
        if drawing.geometry.shapes != len(drawing.paints):
            raise ValueError("they differ in number")
        contents = row["image"]["bytes"], row["svg"].encode(), row["polygons"].encode()
        hashes = {name: hashlib.sha256(data).digest()[:16] for name, data in zip(_HASHED, contents, strict=True)}
    except (ValueError, TypeError, AttributeError) as error:
        raise BuildError(f"the polygons and paints of {split} row {row['id']} make no drawing: {error}") from None
    keys = {"signature": signature_of(row["polygons"], drawing.paints), "fingerprint": fingerprint(drawing)}
    return {"id": row["id"], "split": split, **keys, **hashes}


def _near(rows: pa.Table) -> list[Pair]:
    train, held_out = _sides(rows)
    if not len(train) or not len(held_out):
        return []
    return _pairs(train, held_out, copies_among(train, held_out))


def _equal(rows: pa.Table, column: str) -> list[Pair]:
    train, held_out = _sides(rows)
    return _pairs(train, held_out, pc.index_in(train[column], held_out[column]).fill_null(-1).to_numpy())


def _sides(rows: pa.Table) -> tuple[pa.Table, pa.Table]:
    trained = pc.equal(rows["split"], "train")
    return rows.filter(trained), rows.filter(pc.invert(trained))


def _pairs(train: pa.Table, held_out: pa.Table, matches: np.ndarray) -> list[Pair]:
    ids, others = train["id"].filter(matches >= 0), held_out.select(["id", "split"]).take(matches[matches >= 0])
    return list(map(Pair, ids.to_pylist(), others["id"].to_pylist(), others["split"].to_pylist()))
