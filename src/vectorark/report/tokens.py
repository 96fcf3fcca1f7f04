"""How long the polygon texts are, by tier, in a sample of curate's shards."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from vectorark.lineage.builds import CURATED
from vectorark.lineage.reading import read_stream
from vectorark.report.charts import Axis, linear_axis
from vectorark.report.sampling import shuffled
from vectorark.tables.bucket import overlapped
from vectorark.tables.errors import BuildError
from vectorark.tables.shards import read_manifest

SHARDS = 96
_BINS_A_DOUBLING = 3
_LABELS = 6


class Histogram(NamedTuple):
    x: Axis
    y: Axis
    edges: list[float]
    counts: dict[str, list[int]]  # by tier, for each bin
    quantiles: dict[str, list[int]]  # by tier: the median, the 95th percentile and the largest
    drawings: int
    is_sample: bool


def token_histogram() -> Histogram | None:
    names = []
    with suppress(BuildError):
        names = shuffled(shard.name for shard in read_manifest(CURATED) if shard.kept)
    if not (tables := [table for table in overlapped(_kept, names[:SHARDS]) if table]):
        return None
    table = pa.concat_tables(tables)
    tokens, tiers = table["tokens"].to_numpy().clip(1), table["tier"].combine_chunks().dictionary_encode()
    by_tier = {tier: tokens[tiers.indices.to_numpy() == code] for code, tier in enumerate(tiers.dictionary.to_pylist())}
    first, last = int(np.log2(tokens.min())), int(np.log2(tokens.max())) + 1
    edges = 2 ** np.linspace(first, last, (last - first) * _BINS_A_DOUBLING + 1)
    ticks = [2.0**power for power in range(first, last + 1, (last - first - 1) // _LABELS + 1)]
    return Histogram(
        Axis(ticks, edges[0], edges[-1], is_log=True),
        linear_axis([0, np.histogram(tokens, edges)[0].max()], whole=True),
        edges.tolist(),
        {tier: np.histogram(own, edges)[0].tolist() for tier, own in by_tier.items()},
        {tier: np.percentile(own, (50, 95, 100), method="nearest").tolist() for tier, own in by_tier.items()},
        len(tokens),
        len(tables) < len(names),
    )


def _kept(name: str) -> pa.Table | None:
    with suppress(BuildError):
        table = read_stream(CURATED, name)
        return table.select(["tier", "tokens"]).filter(table["reason"].is_null())
    return None
