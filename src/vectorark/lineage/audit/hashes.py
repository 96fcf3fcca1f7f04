"""Every output against dvc.lock, and every data file against the SHA-256 that the build gave it."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from vectorark.lineage.builds import DATASET, INGESTED, LEDGER, PAGE, REPORT, RETRAINING, row_outputs
from vectorark.pipeline.provenance import Provenance
from vectorark.tables.dataset import SPLITS, digest_of_listing, list_files, read_file
from vectorark.tables.dvc_hashes import file_md5, file_md5s, folder_md5, pointed_to
from vectorark.tables.history import LOCK, Build, listing
from vectorark.tables.shards import read_manifest
from vectorark.tables.store import STATE


def against_lock(build: Build, provenance: Provenance) -> Iterator[str]:
    """The data stages' outputs must be there. A checkpoint or a report is checked if it is.

    The HTML page is not: a data build and a takedown write it anew, and DVC records neither.
    """
    first, *later = provenance.stages
    required = {*row_outputs(provenance)[first], *(out for name in later for out in provenance.stages[name].outputs)}
    yield from (f"{LOCK} does not record {output}" for output in sorted(required - build.outputs.keys()))
    added = dict(out for pointer in Path(RETRAINING).glob("*.dvc") for out in pointed_to(pointer))
    for output, md5 in (build.outputs | added).items():
        if not Path(output).exists():
            yield from [f"{output} is missing; `dvc pull` or `dvc checkout` gets it"] if output in required else []
        elif not Path(output).is_relative_to(STATE) and Path(output) != PAGE:
            yield from _changes(Path(output), md5)


def in_step(build: Build, provenance: Provenance) -> Iterator[str]:
    """A build that stopped half way leaves later outputs that were made from other inputs."""
    for name in list(provenance.stages)[1:]:
        for dep in build.stages.get(name, {}).get("deps", ()):
            now = build.outputs.get(dep["path"])
            if dep["path"] == INGESTED and Path(INGESTED).is_dir():
                now = folder_md5(file_md5s(Path(INGESTED)))
            if now and now != dep.get("md5"):
                yield f"{dep['path']} is not what {name} read; if a build stopped half way, `dvc repro` ends it"


def against_manifests(provenance: Provenance) -> Iterator[str]:
    for folder in (folder for folders in row_outputs(provenance).values() for folder in folders):
        claimed = {shard.name: shard.digest for shard in read_manifest(folder)}
        yield from _differences(folder, _sha256s(folder, ".arrow"), claimed, "its manifest")


def against_descriptions(provenance: Provenance) -> Iterator[str]:
    """Names, the card, the Croissant file, the report and the provenance all give hashes of the published files."""
    files = _sha256s(DATASET, ".arrow")
    for folder, found in ((DATASET, files), (LEDGER, _sha256s(LEDGER, ".parquet"))):
        wrong = (name for name, sha256 in found.items() if not Path(name).stem.endswith(f"-{sha256[:16]}"))
        yield from (f"{folder}/{name} does not have the SHA-256 in its name" for name in wrong)
    nodes = json.loads(Path(DATASET, "croissant.json").read_bytes())["distribution"]
    claimed = {node["name"]: node["sha256"] for node in nodes if "sha256" in node}
    yield from _differences(DATASET, files, claimed, "croissant.json")

    digest, card = digest_of_listing(files.items()), Path(DATASET, "README.md").read_text("utf-8")
    texts = {"the card": card, "the provenance": provenance.dataset}
    with suppress(FileNotFoundError):  # git carries it, not DVC, and may ignore it
        texts[REPORT] = Path(REPORT).read_text("utf-8")
    yield from (f"{where} does not give the dataset's digest" for where, text in texts.items() if digest not in text)
    header: Any = next(yaml.safe_load_all(card), {})
    served = {entry["split"]: entry["path"] for entry in header["configs"][0]["data_files"]}
    for split in sorted({*SPLITS, *served}):
        if served.get(split, []) != [name for name in files if name.startswith(f"{split}-")]:
            yield f"the card does not list exactly the {split} files under {split}"


def _changes(output: Path, md5: str) -> Iterator[str]:
    if not output.is_dir():
        yield from [f"{output} does not have the hash that {LOCK} gives"] if file_md5(output) != md5 else []
    elif folder_md5(found := file_md5s(output)) != md5:
        yield f"{output} does not have the hash that {LOCK} gives"
        with suppress(OSError, ValueError):  # only DVC's cache can say which file it is
            yield from _differences(str(output), found, listing(md5), LOCK)


def _differences(folder: str, found: Mapping[str, str], claimed: Mapping[str, str], where: str) -> Iterator[str]:
    for name in sorted(found.keys() | claimed.keys()):
        if name not in found:
            yield f"{folder}/{name} is missing, and {where} lists it"
        elif name not in claimed:
            yield f"{folder}/{name} is there, and {where} does not list it"
        elif found[name] != claimed[name]:
            yield f"{folder}/{name} does not have the hash that {where} gives"


def _sha256s(folder: str, suffix: str) -> dict[str, str]:
    names = list_files(folder, suffix)
    with ThreadPoolExecutor() as pool:
        digests = pool.map(lambda name: hashlib.sha256(read_file(folder, name)).hexdigest(), names)
        return dict(zip(names, digests, strict=True))
