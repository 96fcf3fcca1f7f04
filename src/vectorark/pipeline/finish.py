"""Write what a build is for: the dataset with its card, the ledger and the report."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from vectorark.pipeline.curate import TIERS
from vectorark.pipeline.stage import Stage
from vectorark.tables.card import dataset_card, digest
from vectorark.tables.code import code_of
from vectorark.tables.publish import Published, publish
from vectorark.tables.shards import FORMAT, Shard
from vectorark.tables.store import digest_of
from vectorark.tables.tally import require_rows, summary, tally

_ABOUT = """# Outlines and their rounded polygons

A dataset for image vectorization, built by vectorark. Each row is one view of a drawing: `image` is its traced
outline, `polygons` is the text that a model should write for it, and `svg` is the same drawing in colour."""


def finish(stage: Stage, curated: list[Shard], rendered: list[Shard], dataset: str, ledger: str, report: str) -> None:
    require_rows(rendered, "the dataset")
    stage.report(rendered)
    version = digest_of(code_of(Path(__file__)))[:32]
    published = publish(stage.store, version, [curated, rendered], Path(dataset), Path(ledger))
    counts = _counts(list(stage.settings.sources), rendered, published)
    credits = [
        (name, counts["sources"][name]["inputs"], counts["sources"][name]["kept"], source.licence, source.credit)
        for name, source in stage.settings.sources.items()
    ]
    Path(dataset, "README.md").write_text(dataset_card(published, credits, _ABOUT), "utf-8")
    Path(report).parent.mkdir(exist_ok=True)
    Path(report).write_text(json.dumps(counts, indent=2) + "\n")

    splits = ", ".join(f"{split['rows']:,} {name}" for name, split in counts["splits"].items())
    print(f"\n{counts['inputs']:,} inputs: {summary(rendered)}", file=sys.stderr)
    print(f"{dataset} has {splits} rows; {ledger} has every input's outcome", file=sys.stderr)


def _counts(sources: Sequence[str], shards: Sequence[Shard], published: Published) -> dict[str, Any]:
    splits = {
        split: {"rows": tiers.total(), **{tier: tiers[tier] for tier in TIERS}}
        for split, tiers in published.rows.items()
    }
    return {
        "format": FORMAT,
        "digest": digest(published),
        **tally(shards),
        "splits": splits,
        "sources": {name: tally([shard for shard in shards if shard.source == name]) for name in sources},
    }
