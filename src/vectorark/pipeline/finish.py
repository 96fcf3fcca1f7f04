"""Write what a build is for: the dataset with its card, the ledger and the reports."""

import json
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from vectorark.pipeline.about import ABOUT
from vectorark.pipeline.provenance import write_provenance
from vectorark.pipeline.stage import Stage
from vectorark.polygon.tiers import TIERS
from vectorark.settings import Source
from vectorark.tables.card import Credit, dataset_card, digest
from vectorark.tables.code import code_of
from vectorark.tables.croissant import croissant
from vectorark.tables.dataset import read_ledger
from vectorark.tables.publish import Published, publish
from vectorark.tables.shards import FORMAT, Shard
from vectorark.tables.store import DATASETS, digest_of
from vectorark.tables.tally import require_rows, summary, tally


def finish(stage: Stage, curated: list[Shard], rendered: list[Shard], dataset: str, ledger: str, report: str) -> None:
    require_rows(rendered, "the dataset")
    stage.report(rendered)
    version = digest_of(code_of(Path(__file__)))[:32]
    published = publish(stage.store, version, [curated, rendered], Path(dataset), Path(ledger))
    counts = _counts(list(stage.settings.sources), rendered, published)
    credits = [
        credit
        for name, source in stage.settings.sources.items()
        for credit in _credits(name, source, counts["sources"][name], ledger)
    ]
    Path(dataset, "README.md").write_text(dataset_card(published, credits, ABOUT), "utf-8")
    Path(dataset, "croissant.json").write_text(croissant(published, credits, ABOUT))
    write_provenance(stage.name, counts["digest"], stage.settings.model_dump(mode="json"))
    # A checkpoint names its dataset by the digest alone.
    files = [digest for split in published.files.values() for digest in split.values()]
    stage.store.remember(DATASETS, counts["digest"], files)
    Path(report).parent.mkdir(exist_ok=True)
    Path(report).write_text(json.dumps(counts, indent=2) + "\n")

    splits = ", ".join(f"{split['rows']:,} {name}" for name, split in counts["splits"].items())
    print(f"\n{counts['inputs']:,} inputs: {summary(rendered)}", file=sys.stderr)
    print(f"{dataset} has {splits} rows; {ledger} has every input's outcome", file=sys.stderr)


def _credits(name: str, source: Source, counts: dict[str, Any], ledger: str) -> list[Credit]:
    """One for the source, or one for each licence that its rows have."""
    if not source.licence_column:
        return [Credit(name, counts["inputs"], counts["kept"], source.licence, source.credit)]
    rows = read_ledger(ledger, ["licence", "reason"], [("source", "==", name)])
    groups = rows.group_by("licence").aggregate([([], "count_all"), ("reason", "count")]).sort_by("licence")
    return [
        Credit(name, group["count_all"], group["count_all"] - group["reason_count"], group["licence"], source.credit)
        for group in groups.to_pylist()
    ]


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
