"""Count kept and rejected rows from the shards' descriptions, without reading a row."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from vectorark.rejection import Reason
from vectorark.tables.errors import BuildError
from vectorark.tables.shards import Shard


def rejections(shards: Sequence[Shard], stage: str | None = None) -> dict[str, int]:
    """By reason, commonest first: in one stage, or in all so far."""
    counts = Counter[str]()
    for shard in shards:
        for verdict, count in shard.rejected.items():
            where, _, reason = verdict.partition("/")
            if stage in (None, where):
                counts[reason] += count
    return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))


def tally(shards: Sequence[Shard]) -> dict[str, Any]:
    inputs, kept = sum(shard.rows for shard in shards), sum(shard.kept for shard in shards)
    return {"inputs": inputs, "kept": kept, "rejected": inputs - kept, "reasons": rejections(shards)}


def summary(shards: Sequence[Shard], stage: str | None = None) -> str:
    reasons = rejections(shards, stage)
    listing = ", ".join(f"{count:,} {reason}" for reason, count in reasons.items())
    line = f"{sum(shard.kept for shard in shards):,} kept, {sum(reasons.values()):,} rejected"
    return f"{line} ({listing})" if reasons else line


def require_rows(shards: Sequence[Shard], what: str) -> None:
    if not shards:
        raise BuildError(f"{what} has no usable row: it is empty")
    if not any(shard.kept for shard in shards):
        raise BuildError(f"{what} has no usable row: {summary(shards)}. For example, {shards[0].example}")


def require_source(shards: Sequence[Shard], what: str) -> None:
    """A source without a usable row is a mistake, unless a takedown emptied it."""
    if Reason.TAKEN_DOWN not in rejections(shards):
        require_rows(shards, what)
