"""The verdicts of curate that depend on other rows, or on lists. They follow from the rows' keys alone."""

import sys
from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from vectorark.kernels import Array
from vectorark.pipeline.licences import objection
from vectorark.pipeline.near import FINGERPRINT_BYTES, first_copies
from vectorark.pipeline.takedowns import Takedown
from vectorark.rejection import Reason
from vectorark.settings import Licences, Settings
from vectorark.tables import duplicates
from vectorark.tables.keys import Keys, joined
from vectorark.tables.shards import Shard
from vectorark.tables.store import Store

WIDTHS = duplicates.WIDTHS | {"split": len("validation")}
_BATCH_ROWS = 8192  # fingerprints are most of a key, so only the held-out ones are all in memory at once


def select(store: Store, shards: Sequence[Shard], settings: Settings, takedowns: Sequence[Takedown]) -> list[Shard]:
    """The order matters: a row that may not be used must not displace its duplicate, or a training row."""
    keys = Keys(store, shards, WIDTHS)
    is_benchmark = keys.by_source({name: source.benchmark for name, source in settings.sources.items()}) > 0
    _reject_taken_down(keys, [entry for entry in takedowns if entry.fingerprint])
    rows = np.flatnonzero(keys.kept & is_benchmark)
    keys.reject(rows, Reason.BENCHMARK, pa.repeat("a benchmark's rows stay out of the dataset", len(rows)))
    _reject_licences(keys, settings.licences)
    duplicates.reject_duplicates(keys, list(settings.sources))
    _reject_leaks(keys, is_benchmark)
    return keys.shards("curate")


def _reject_taken_down(keys: Keys, entries: Sequence[Takedown]) -> None:
    if entries:
        signatures = np.array([entry.signature or "" for entry in entries], "S")
        fingerprints = np.array([bytes.fromhex(entry.fingerprint or "") for entry in entries])
        rows, matches = _copies(keys, np.flatnonzero(keys.kept), signatures, fingerprints)
        hashes = pa.array([entry.sha256 for entry in entries]).take(matches)
        keys.reject(rows, Reason.TAKEN_DOWN, joined("a copy of ", hashes, ", which is on the takedown list"))
        if len(rows):
            advice = "run `vectorark takedown` to keep their bytes out of the earlier stages too"
            print(f"curate: {len(rows):,} new copies of drawings that were taken down; {advice}", file=sys.stderr)


def _reject_licences(keys: Keys, licences: Licences) -> None:
    objections = pa.array([objection(name, licences) for name in keys.licences.dictionary.to_pylist()], pa.string())
    kinds = keys.licences.indices.to_numpy()
    rows = np.flatnonzero(keys.kept & np.asarray(objections.is_valid())[kinds])
    keys.reject(rows, Reason.LICENCE, objections.cast(pa.large_string()).take(kinds[rows]))


def _reject_leaks(keys: Keys, is_benchmark: Array) -> None:
    """Held-out rows are never rejected here, so no verdict depends on another of its kind."""
    split = keys.columns["split"]
    is_guard = is_benchmark | (keys.kept & (split != b"train"))
    batches = keys.batches("fingerprint", FINGERPRINT_BYTES, _BATCH_ROWS)
    held_out = np.flatnonzero(is_guard)
    fingerprints = np.concatenate([batch[is_guard[place]] for place, batch in batches])
    order = np.argsort(~is_benchmark[held_out], kind="stable")  # a benchmark's row is named before any other
    order = order[(fingerprints != b"")[order]]
    held_out, fingerprints = held_out[order], fingerprints[order]
    training = np.flatnonzero(keys.kept & (split == b"train"))
    rows, matches = _copies(keys, training, keys.columns["signature"][held_out], fingerprints)
    matches = held_out[matches]
    kinds = pa.array(np.where(is_benchmark[matches], b"benchmark", split[matches]).tolist(), pa.binary())
    keys.reject(rows, Reason.NEAR_DUPLICATE, joined("nearly the same as ", kinds, " row ", keys.names.take(matches)))


def _copies(keys: Keys, rows: Array, signatures: Array, fingerprints: Array) -> tuple[Array, Array]:
    """Those of `rows` that copy one of these drawings, and for each the index of that drawing."""
    # Each batch indexes the drawings again, so it is made large enough to repay that.
    batches = keys.batches("fingerprint", FINGERPRINT_BYTES, max(_BATCH_ROWS, len(fingerprints)))
    found = [
        first_copies(keys.columns["signature"][place], batch, signatures, fingerprints) for place, batch in batches
    ]
    matches = np.concatenate(found)[rows]
    return rows[matches >= 0], matches[matches >= 0]
