"""The same `dvc repro` on two Ray nodes, held against a build on one machine."""

import hashlib
import json
import math
import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import datasets
import pyarrow as pa
import pytest
from hub import COMMIT, DATASET, serve_hub
from nodes import NODES, two_nodes
from projects import BIN, Project, folder_of

from vectorark.tables import bucket
from vectorark.tables.dataset import SPLITS, download, read_ledger, read_split
from vectorark.tables.listing import LISTING, read_listing


def star(points):
    turns = [(math.pi * step / points, 45 if step % 2 else 5 + 7 * (points % 5)) for step in range(2 * points)]
    corners = " ".join(f"{50 + r * math.cos(turn):.1f},{50 + r * math.sin(turn):.1f}" for turn, r in turns)
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 99 99"><polygon points="{corners}"/></svg>'


FIRST = {f"{points:02}.svg": star(points) for points in range(3, 13)} | {"twin.svg": star(4), "cut.svg": "<svg"}
LATER = {f"{points:02}.svg": star(points) for points in range(13, 19)} | {"05.svg": star(22)}
TABLE = {"part.jsonl": "\n".join(json.dumps({"svg": star(points)}) for points in (19, 20, 21))}


def project_of(folder, **environment):
    project = Project(folder, folder.parent / "stars", folder.parent / "table", **environment)
    project.set("ingest", shard_rows=2)
    return project


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    folder = tmp_path_factory.mktemp("local")
    folder_of(folder / "stars", FIRST | LATER)
    folder_of(folder / "table", TABLE)
    project = project_of(folder / "project")
    project.repro("render")
    return project


def upload(prefix, files):
    for name, text in files.items():
        bucket.write(f"{prefix}/{name}", text.encode())


def listed(project):
    """Each object that the outputs list, by the path at which a local build has the file."""
    data = project.folder / "data"
    folders = (file.parent for file in data.rglob(LISTING))
    return {str(each.relative_to(data) / name): file for each in folders for name, file in read_listing(each).items()}


def assert_only_keys_reached(requests):
    """Curate's shards are the only ones with a signature, and hold no drawing."""
    assert not any("/stars/" in line for line in requests)
    uris = {"s3:/" + line.partition(" ")[2] for line in requests if "/objects/" in line}
    assert uris
    assert all("signature" in pa.ipc.open_stream(bucket.read(uri)[0]).schema.names for uri in uris)


def repro_and_lose_a_node(project, nodes):
    (nodes.folder / "trap").touch()
    with ThreadPoolExecutor() as thread:
        build = thread.submit(project.repro)
        while not (build.done() or (nodes.folder / "worker/trapped").exists()):
            time.sleep(0.05)
        nodes.kill("worker")
        (nodes.folder / "trap").unlink()
        return build.result()


def test_two_nodes_and_s3_give_the_local_bytes_though_one_is_killed_in_a_stage(s3, local, tmp_path, monkeypatch):
    upload(f"{s3}/stars", FIRST)
    with serve_hub({f"data/{name}": text.encode() for name, text in TABLE.items()}) as endpoint:
        for name in [name for name in os.environ if name.startswith(("HF_", "HUGGING"))]:
            monkeypatch.delenv(name)
        monkeypatch.setenv("HF_ENDPOINT", endpoint)
        monkeypatch.setenv("HF_HOME", str(tmp_path / "hub"))
        with two_nodes(tmp_path / "machines") as nodes:
            project = project_of(local.folder.parent / "remote", **nodes.environment, VECTORARK_STORE=f"{s3}/store")
            table = {"path": ".vectorark/hub", "hub": DATASET, "revision": COMMIT, "files": "data"}
            sources = {"stars": {"path": f"{s3}/stars"}, "table": table}
            project.set("sources", **{name: source | {"licence": "unknown"} for name, source in sources.items()})
            project.repro("render")
            assert project.repro("render") == []
            assert_only_keys_reached(nodes.requests("driver"))
            assert all(any("PUT" in line and "/objects/" in line for line in nodes.requests(node)) for node in NODES)

            upload(f"{s3}/stars", LATER)
            project.set("train", steps=2, batch_size=2)
            project.set("evaluate", max_rows=1, max_new_tokens=8, learned=False, systems=["model", "vtracer"])
            ran = repro_and_lose_a_node(project, nodes)
            assert (nodes.folder / "worker/trapped").exists()
    assert ran == [
        "check",
        "ingest@stars",
        "normalise",
        "polygonise",
        "curate",
        "render",
        "train",
        "evaluate",
        "report",
    ]
    assert (nodes.folder / "contacts").read_text() == ""
    del project.environment["RAY_ADDRESS"]
    project.run(BIN / "vectorark", "gc", "--delete")
    project.run(BIN / "vectorark", "audit")

    expected, objects = local.files("data"), listed(project)
    shards = {name: data for name, data in expected.items() if name.endswith((".arrow", ".parquet"))}
    assert {name: bucket.read(file.uri)[0] for name, file in objects.items()} == shards
    assert all(file.sha256 == hashlib.sha256(shards[name]).hexdigest() for name, file in objects.items())
    local_tables = {name for name in project.files("data") if name.endswith((".arrow", ".parquet"))}
    assert local_tables == {"evaluation/scores.parquet", "evaluation/cases.parquet"}

    dataset = project.folder / "data/dataset"
    assert read_ledger(project.folder / "data/ledger") == read_ledger(local.folder / "data/ledger")
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
    loaded = datasets.load_dataset(download(dataset, tmp_path / "copy"), cache_dir=str(tmp_path / "cache"))
    for split in SPLITS:
        rows = read_split(local.folder / "data/dataset", split)
        assert read_split(dataset, split) == rows
        assert sum(file.rows for name, file in objects.items() if name.startswith(f"dataset/{split}")) == len(rows)
    assert list(loaded["train"]["id"]) == read_split(dataset, "train")["id"].to_pylist()
    digest = json.loads((local.folder / "reports/build.json").read_text())["digest"]
    assert json.loads((project.folder / "reports/eval.json").read_text())["data_digest"] == digest


def test_two_nodes_and_a_mounted_store_give_the_local_bytes(local, tmp_path):
    with two_nodes(tmp_path / "machines") as nodes:
        project = project_of(local.folder.parent / "mounted", **nodes.environment, VECTORARK_STORE=f"{tmp_path}/mount")
        project.repro("render")
        with pytest.raises(subprocess.CalledProcessError, match="exit status 3"):
            project.run(sys.executable, "pipelines/on_gpu.py", "sh", "-c", "echo $WATCHED > node; exit 3")
    assert (project.folder / "node").read_text() == f"{nodes.folder / 'worker'}\n"
    assert f"connecting to Ray at {nodes.environment['RAY_ADDRESS']}" in project.output
    assert project.files("data") == local.files("data")
    assert (nodes.folder / "contacts").read_text() == ""
