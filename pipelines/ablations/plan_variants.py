"""Check every variant before any work, and write down its settings and code for DVC to compare."""

from vectorark.ablations.variants import PIPELINE, PLAN, load_variants, write_plan
from vectorark.pipeline.check import write_versions
from vectorark.settings import load_settings
from vectorark.tables.errors import reported
from vectorark.tables.orphan import end_with_dvc

if __name__ == "__main__":
    end_with_dvc()
    with reported():
        write_plan(load_variants())
        write_versions(load_settings(), str(PIPELINE), str(PLAN))
