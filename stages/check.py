"""Check params.yaml and the sources before any work, and note which stages' code has changed."""

from pathlib import Path

from vectorark.model.extra import training_obstacle
from vectorark.pipeline.ahead import compile_ahead
from vectorark.pipeline.check import (
    forget_removed_sources,
    require_sources,
    start_ray_for_new_sources,
    take_in_outputs,
    write_versions,
)
from vectorark.pipeline.installed import link_installation
from vectorark.settings import load_settings
from vectorark.tables.errors import reported
from vectorark.tables.orphan import end_with_dvc

if __name__ == "__main__":
    end_with_dvc()
    with reported():
        settings = load_settings()
        require_sources(settings, demo="data/demo")
        if obstacle := training_obstacle():
            print(f"note: {obstacle}")
        take_in_outputs("data")
        start_ray_for_new_sources(settings)
        compile_ahead()
        forget_removed_sources(settings, "data/ingested")
        link_installation()
        write_versions(settings, "dvc.yaml", ".vectorark/versions")
        Path(".vectorark/images").mkdir(exist_ok=True)
        Path(".vectorark/images/README").write_text("Each folder of evaluate.images is listed here.\n")
