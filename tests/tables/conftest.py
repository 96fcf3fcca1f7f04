import shutil
from pathlib import Path

import pytest

from vectorark.tables.cluster import stop_ray
from vectorark.tables.ingest import Ingest, pack_source
from vectorark.tables.inputs import Wanted
from vectorark.tables.shards import IDENTITY, VERDICT, get_columns, rows_of
from vectorark.tables.store import Store


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("RAY_ADDRESS", "VECTORARK_WORKERS", "VECTORARK_STORE", "DVC_STAGE"):
        monkeypatch.delenv(name, raising=False)
    yield
    stop_ray()


@pytest.fixture
def store(project):
    store = Store.of_project()
    with store.locked():
        yield store


@pytest.fixture
def pack(store):
    """Ingest a path, or a dict of names and bytes."""

    def pack(source, name="icons", shard_rows=8, store=store, columns=("svg", "svg_code"), key=None):
        if isinstance(source, dict):
            files, source = source, Path("files")
            shutil.rmtree(source, ignore_errors=True)
            source.mkdir()
            for path, data in files.items():
                (source / path).write_bytes(data)
        wanted = Wanted((".svg", ".svgz"), columns, 100_000, key)
        return pack_source(store, Ingest(name, Path(source), "MIT", wanted, shard_rows))

    return pack


@pytest.fixture
def read(store):
    """The rows of some shards, as dicts."""

    def read(shards, *payload):
        names = IDENTITY + VERDICT + payload
        tables = (get_columns(store, [shard.digest]) for shard in shards)
        return [dict(zip(names, row, strict=True)) for columns in tables for row in rows_of(columns, names)]

    return read


@pytest.fixture
def outcomes(pack, read):
    """Ingest a source, and give each input's path with its bytes, or with the reason for rejecting it."""

    def outcomes(source, **options):
        rows = read(pack(source, **options), "original")
        assert len({row["id"] for row in rows}) == len(rows)
        return [(row["path"], row["reason"] or row["original"]) for row in rows]

    return outcomes
