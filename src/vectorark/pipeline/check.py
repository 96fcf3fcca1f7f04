"""Before any work: check the settings, and write down the version of each stage for DVC to compare."""

import json
import os
import shutil
from collections.abc import Iterator
from itertools import accumulate, chain, islice
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from vectorark.settings import Settings
from vectorark.tables.cluster import expect_work
from vectorark.tables.code import code_of
from vectorark.tables.errors import BuildError
from vectorark.tables.remote import Prefix
from vectorark.tables.seed import seed_store, unseen
from vectorark.tables.shards import MANIFEST
from vectorark.tables.store import SOURCES, Store

_RAY_FROM_BYTES = 2**20  # of new sources, which are then all but sure to hold enough rows


def require_sources(settings: Settings, demo: str) -> None:
    """Each source is there for DVC to hash, or is one that the demo stage will write into the folder `demo`."""
    coming = {Path(demo, f"{name}.zip") for name in settings.demo}
    for name, source in settings.sources.items():
        if source.path.startswith("s3://"):
            if next(Prefix(source.path).files(), None) is None:
                raise BuildError(f"source {name}: {source.path} does not exist")
            continue
        path = Path(source.path)
        if source.hub:
            path.parent.mkdir(exist_ok=True)
            path.touch()
        if not path.exists() and path not in coming:
            advice = "; DVC does not expand ~, so give the whole path" if source.path.startswith("~") else ""
            raise BuildError(f"source {name}: {source.path} does not exist{advice}")
        if faults := list(islice(_unhashable(path), 10)):
            advice = "rename or remove them, or give a tar archive of the folder as the source"
            raise BuildError("\n  ".join([f"source {name}: DVC cannot hash these files; {advice}", *faults]))


def _unhashable(folder: Path) -> Iterator[str]:
    """What would make DVC fail without naming the cause, or wait for ever."""
    for parent, _, names in os.walk(folder):
        for file in (Path(parent, name) for name in sorted(names)):
            if any("\udc80" <= letter <= "\udcff" for letter in str(file)):
                yield f"{os.fsencode(file).decode(errors='backslashreplace')}: the name is not UTF-8"
            elif not file.is_file():
                yield f"{file}: {'a link that leads to no file' if file.is_symlink() else 'not a regular file'}"


def start_ray_for_new_sources(settings: Settings) -> None:
    """Ray takes longer to start than most sources take to ingest."""
    store = Store.of_project()
    paths = [Path(source.path) for name, source in settings.sources.items() if not store.recall(SOURCES, name)]
    sizes = (file.stat().st_size for path in paths for file in chain([path], path.rglob("*")) if file.is_file())
    if any(total >= _RAY_FROM_BYTES for total in accumulate(sizes)):
        expect_work()


def take_in_outputs(data: str) -> None:
    """Before DVC deletes any to make them again, let the store learn the outputs that came by `dvc pull`."""
    store = Store.of_project()
    if unseen(store, Path(data)):
        with store.locked():
            seed_store(store, Path(data))


def forget_removed_sources(settings: Settings, ingested: str) -> None:
    """DVC leaves behind the output of a stage that is gone."""
    for manifest in Path(ingested).glob(f"*/{MANIFEST}"):
        if manifest.parent.name not in settings.sources:
            shutil.rmtree(manifest.parent)


def write_versions(settings: Settings, pipeline: str, folder: str) -> None:
    """For each stage that depends on a file in `folder`, write that file.

    It lists the code and tools that the stage's scripts import, and the stage's parameters with their defaults
    filled in and their order kept, neither of which DVC sees.
    """
    Path(folder).mkdir(parents=True, exist_ok=True)
    values = settings.model_dump(mode="json")
    stages = YAML(typ="safe").load(Path(pipeline))["stages"]
    for owner, stage in stages.items():
        definition = stage.get("do", stage)
        deps = [Path(dep) for dep in definition.get("deps", [])]
        # A stage may also depend on the file that is named after another.
        for file in (dep for dep in deps if dep.parent == Path(folder) and dep.stem not in stages.keys() - {owner}):
            version: dict[str, Any] = {
                "code": {
                    str(dep): code_of(dep.resolve())._asdict() for dep in deps if dep.suffix == ".py" and dep.exists()
                },
                "params": {name: values[name] for name in values if name in definition.get("params", [])},
            }
            file.write_text(json.dumps(version, indent=1) + "\n")
