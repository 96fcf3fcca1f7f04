"""Where a build keeps its parts."""

from pathlib import Path

from vectorark.pipeline.provenance import PROVENANCE, Provenance, read_provenance
from vectorark.tables.errors import BuildError
from vectorark.tables.history import Build

INGESTED = "data/ingested"
NORMALISED = "data/normalised"
CURATED = "data/curated"
DATASET = "data/dataset"
LEDGER = "data/ledger"
MODELS = "models"
RETRAINING = "retraining"  # its .dvc files point to the promoted model and the parent
REPORT = "reports/build.json"
PAGE = Path("reports/index.html")


def is_built(workspace: Build) -> bool:
    return LEDGER in workspace.outputs or Path(LEDGER).exists()


def require_build(build: Build) -> None:
    if build.commit is None and not is_built(build):
        raise BuildError("this project has no dataset yet; run `dvc repro render`")


def provenance_of(build: Build) -> Provenance:
    return read_provenance(build.open(PROVENANCE))


def row_outputs(provenance: Provenance) -> dict[str, list[str]]:
    """By stage, in order, the folders of shards that hold every row: one a source for ingest, then one each."""
    first, *middle, _ = provenance.stages
    sources = [f"{INGESTED}/{source}" for source in sorted(provenance.settings["sources"])]
    return {first: sources} | {name: provenance.stages[name].outputs[:1] for name in middle}
