"""Ingest a source of SVGs or fonts."""

from functools import partial
from pathlib import Path

from vectorark.pipeline.glyphs import Fonts
from vectorark.pipeline.stage import Stage
from vectorark.pipeline.takedowns import read_takedowns
from vectorark.settings import Source
from vectorark.svg.read.limits import MAX_BYTES
from vectorark.tables.cluster import RAY_FROM_ROWS, cluster_address, expect_work, run_tasks
from vectorark.tables.errors import BuildError
from vectorark.tables.ingest import Ingest, pack_source
from vectorark.tables.inputs import Wanted
from vectorark.tables.remote import HubDataset, Prefix, Remote
from vectorark.tables.seed import seed_store
from vectorark.tables.shards import Shard
from vectorark.tables.store import SOURCES
from vectorark.tables.tally import require_source


def ingest(
    stage: Stage, name: str, *, suffixes: tuple[str, ...], columns: tuple[str, ...], fonts: bool = False
) -> list[Shard]:
    """Pack the named source: files with these suffixes, a table's column with one of these names, and fonts."""
    source = stage.settings.sources[name]
    if source.characters is not None and not fonts:
        raise BuildError(f"source {name} has `characters`, but fonts are not read; add fonts=True in stages/ingest.py")
    seed_store(stage.store, Path("data"))
    columns, bundles = (source.column,) if source.column else columns, Fonts(source.characters) if fonts else None
    wanted = Wanted(suffixes, columns, MAX_BYTES, source.key, source.licence_column, bundles=bundles)
    taken_down = frozenset(entry.sha256 for entry in read_takedowns())
    job = Ingest(name, _place(source), source.licence, wanted, stage.settings.ingest.shard_rows, taken_down)
    pack = partial(pack_source, stage.store)
    shards = dict(run_tasks(pack, [job]))[0] if cluster_address() else pack(job)
    require_source(shards, f"source {name} ({source.hub or source.path})")
    # None of a new source's rows can be reused, so the next stage is sure to need Ray.
    if not stage.store.recall(SOURCES, name) and sum(shard.kept for shard in shards) >= RAY_FROM_ROWS:
        expect_work()
    stage.store.remember(SOURCES, name, True)
    return shards


def _place(source: Source) -> Path | Remote:
    if source.hub and source.revision:
        return HubDataset(source.hub, source.revision, source.files.strip("/"))
    return Prefix(source.path) if source.path.startswith("s3://") else Path(source.path).absolute()
