"""Near-duplicates: two drawings whose fingerprints differ by at most REACH in every byte.

`pipeline.fingerprint.fingerprint(drawing)` makes one, and curate writes it into the `fingerprint` column.
"""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from vectorark.kernels import Array
from vectorark.tables.neighbours import all_neighbours, first_neighbours

FINGERPRINT_BYTES = 320
REACH = 5

Fingerprints: TypeAlias = Array | Sequence[bytes] | pa.Array | pa.ChunkedArray


def as_array(fingerprints: Fingerprints) -> Array:
    """A list or an Arrow column without nulls, as (rows, FINGERPRINT_BYTES) uint8."""
    if isinstance(fingerprints, np.ndarray) and fingerprints.ndim == 2:
        return fingerprints
    if isinstance(fingerprints, np.ndarray) and fingerprints.dtype == f"S{FINGERPRINT_BYTES}":
        return np.ascontiguousarray(fingerprints).view(np.uint8).reshape(-1, FINGERPRINT_BYTES)
    column = pa.table({"": fingerprints})[0].cast(pa.binary(FINGERPRINT_BYTES)).combine_chunks()
    if column.null_count:
        raise ValueError("a row has no fingerprint")
    data = np.frombuffer(column.buffers()[1] or b"", np.uint8)
    return data[column.offset * FINGERPRINT_BYTES :][: len(column) * FINGERPRINT_BYTES].reshape(-1, FINGERPRINT_BYTES)


def near_pairs(these: Fingerprints, those: Fingerprints) -> Array:
    """Every near-duplicate pair, as sorted (pairs, 2) indices. `those` are indexed, so make them the fewer."""
    return all_neighbours(as_array(these), as_array(those), REACH)


def first_near(these: Fingerprints, those: Fingerprints) -> Array:
    """For each of `these`, the index of its first near-duplicate in `those`, or -1. Unlike pairs, this stays linear
    when thousands of drawings are all alike."""
    return first_neighbours(as_array(these), as_array(those), REACH)


def first_copies(signatures: Array, fingerprints: Fingerprints, known_signatures: Array, known: Fingerprints) -> Array:
    """For each drawing, the index of the first known one with its signature, else of the first near one, else -1.

    A signature holds even where recolouring has joined or parted colours. An empty one is unknown, and matches none.
    """
    equal = pc.index_in(pa.array(signatures, pa.binary()), pa.array(known_signatures, pa.binary())).fill_null(-1)
    equal = np.where(signatures != b"", equal, -1)
    pa.default_memory_pool().release_unused()  # the search is the peak of a build's driver
    return np.where(equal >= 0, equal, first_near(fingerprints, known))


def copies_among(rows: pa.Table, known: pa.Table) -> Array:
    """`first_copies` for tables with the columns `signature` and `fingerprint`."""
    these, those = (np.array(table["signature"].fill_null("").to_pylist(), "S") for table in (rows, known))
    return first_copies(these, rows["fingerprint"], those, known["fingerprint"])


def without_copies(rows: pa.Table, known: pa.Table) -> pa.Table:
    """The rows, less each `id` that copies a known drawing. One that gave no drawing has no fingerprint, and stays."""
    drawn = rows.filter(pc.field("fingerprint").is_valid())
    if not (drawn.num_rows and known.num_rows):
        return rows
    return rows.filter(pc.invert(pc.is_in(rows["id"], drawn["id"].filter(copies_among(drawn, known) >= 0))))
