"""Near-duplicates: two drawings whose fingerprints differ by at most REACH in every byte.

`pipeline.fingerprint.fingerprint(drawing)` makes one, and curate writes it into the `fingerprint` column.
"""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
import pyarrow as pa

from vectorark.kernels import Array
from vectorark.tables.neighbours import all_neighbours, first_neighbours

FINGERPRINT_VERSION = 1
FINGERPRINT_BYTES = 320
REACH = 10

Fingerprints: TypeAlias = Array | Sequence[bytes] | pa.Array | pa.ChunkedArray


def as_array(fingerprints: Fingerprints) -> Array:
    """A list or an Arrow column without nulls, as (rows, FINGERPRINT_BYTES) uint8."""
    if isinstance(fingerprints, np.ndarray) and fingerprints.ndim == 2:
        return fingerprints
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
