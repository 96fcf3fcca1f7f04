"""Benchmarks: sources that stay out of the dataset, and keep their near-duplicates out of training."""

import sys
from collections.abc import Sequence

from vectorark.pipeline.fingerprint import fingerprint
from vectorark.pipeline.rows import Fingerprinted, Normalised
from vectorark.pipeline.stage import Stage
from vectorark.svg.drawing import Drawing
from vectorark.tables.keys import with_column
from vectorark.tables.shards import Shard


def fingerprint_row(row: Normalised) -> Fingerprinted:
    return Fingerprinted(fingerprint(Drawing.from_bytes(row.drawing)))


def fingerprint_benchmarks(stage: Stage, normalised: Sequence[Shard], curated: Sequence[Shard]) -> list[Shard]:
    """`curated`, with a fingerprint even for a benchmark's drawing that fits badly, is too long or was filtered out."""
    places = [place for place, shard in enumerate(curated) if stage.settings.sources[shard.source].benchmark]
    lacking = [place for place in places if curated[place].kept < normalised[place].kept]
    result = list(curated)
    if lacking:
        donors = stage.map_rows(fingerprint_row, [normalised[place] for place in lacking])
        for place, donor in zip(lacking, donors, strict=True):
            result[place] = with_column(stage.store, curated[place], donor, "fingerprint")
    if unread := sum(normalised[place].rows - normalised[place].kept for place in places):
        print(f"{stage.name}: {unread:,} benchmark inputs gave no drawing, so guard nothing", file=sys.stderr)
    return result
