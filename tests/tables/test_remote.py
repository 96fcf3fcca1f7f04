import gzip
import io
import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hub import COMMIT, DATASET, serve_hub

from vectorark.tables import archives, bucket
from vectorark.tables.errors import BuildError
from vectorark.tables.ingest import Ingest, pack_source
from vectorark.tables.inputs import Wanted
from vectorark.tables.remote import Prefix

WANTED = Wanted((".svg",), ("svg",), 1000)
# The hub's client reads HF_ENDPOINT as it is imported.
FROM_HUB = f"""
import json, sys
from vectorark.tables.errors import BuildError
from vectorark.tables.ingest import Ingest, Wanted, pack_source
from vectorark.tables.remote import HubDataset
from vectorark.tables.store import Store
for dataset in json.loads(sys.argv[1]):
    try:
        shards = pack_source(Store.of_project(), Ingest("icons", HubDataset(*dataset), "MIT", {WANTED}, 4))
        print(json.dumps([shard.digest for shard in shards]))
    except BuildError as error:
        print(json.dumps(str(error)))
"""


@pytest.fixture
def files():
    """Every kind of input, also written into the folder `copy`."""
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as members:
        members.writestr("in/zip.svg", "zipped")
    pq.write_table(pa.table({"id": ["x", "y"], "svg": ["one", None]}), table := io.BytesIO())
    files = {
        "a b+ü%20.svg": b"odd name",
        "README.md": b"about",
        "data/train.parquet": table.getvalue(),
        "data/lines.JSONL.gz": gzip.compress(b'{"svg": "line"}'),
        "data/cut.zip": archive.getvalue()[:30],
        "data-old/set.zip": archive.getvalue(),
        "data-old/.git/HEAD": b"ref",
        "large.svg": b"x" * 1001,
    }
    for name, data in files.items():
        Path("copy", name).parent.mkdir(parents=True, exist_ok=True)
        Path("copy", name).write_bytes(data)
    return files


@pytest.fixture
def digests(store):
    return lambda place: [shard.digest for shard in pack_source(store, Ingest("icons", place, "MIT", WANTED, 4))]


@pytest.mark.parametrize("inside", ["", "data", "data/", "data/lines.JSONL.gz", "data-old/set.zip", "a b+ü%20.svg"])
def test_a_source_in_s3_gives_the_shards_of_its_copy_on_disk(inside, s3, files, digests, store):
    for name, data in (files | {"empty/": b""}).items():
        bucket.write(f"{s3}/{name}", data)
    assert digests(Prefix(f"{s3}/{inside}")) == digests(Path("copy", inside)) != []
    assert list(store.scratch.iterdir()) == []


def test_an_unchanged_large_archive_is_not_fetched_again(s3, files, digests, monkeypatch):
    monkeypatch.setattr(archives, "LARGE_BYTES", 0)
    for name in ("train.parquet", "lines.JSONL.gz", "cut.zip"):
        bucket.write(f"{s3}/{name}", files[f"data/{name}"])
    digests(Prefix(s3))
    bucket.write(f"{s3}/lines.JSONL.gz", edited := gzip.compress(b'{"svg": "edit"}'))
    Path("copy/data/lines.JSONL.gz").write_bytes(edited)
    fetches, download = [], bucket.download
    monkeypatch.setattr(bucket, "download", lambda uri, *rest, **more: fetches.append(uri) or download(uri, *rest))
    shards = digests(Prefix(s3))
    assert sorted(fetches) == [f"{s3}/cut.zip", f"{s3}/lines.JSONL.gz"]
    assert shards == digests(Path("copy/data"))


def test_a_missing_prefix_or_bucket_is_named(s3, digests):
    bucket.write(f"{s3}/icons-old/a.svg", b"a")
    with pytest.raises(BuildError, match=f"source icons: {s3}/icons does not exist"):
        digests(Prefix(f"{s3}/icons"))
    with pytest.raises(BuildError, match=r"cannot use s3://unmade/icons.*NoSuchBucket"):
        digests(Prefix("s3://unmade/icons"))


def test_an_object_that_changes_while_it_is_read_stops_the_build(s3):
    bucket.write(f"{s3}/a.svg", b"old")
    [file] = Prefix(s3).files()
    bucket.write(f"{s3}/a.svg", b"new")
    with pytest.raises(BuildError, match="changed while it was in use"):
        Prefix(s3).fetch(file, Path("a.svg"))


def test_a_hub_dataset_gives_the_shards_of_its_copy_and_a_refusal_is_no_rejected_row(files, digests, tmp_path):
    insides = ["data", "data-old", "data/train.parquet", "a b+ü%20.svg"]
    faulty = [(DATASET, COMMIT, ""), (DATASET, COMMIT, "dat"), (DATASET, "f" * 40, ""), ("owner/other", COMMIT, "")]
    datasets = json.dumps([(DATASET, COMMIT, inside) for inside in insides] + faulty)
    with serve_hub(files, withheld=["README.md"]) as endpoint:
        inherited = {name: value for name, value in os.environ.items() if not name.startswith(("HF_", "HUGGING"))}
        environment = inherited | {"HF_ENDPOINT": endpoint, "HF_HOME": str(tmp_path / "home")}
        printed = subprocess.check_output([sys.executable, "-c", FROM_HUB, datasets], env=environment)
    *found, gated, no_folder, no_commit, no_dataset = map(json.loads, printed.splitlines())
    assert found == [digests(Path("copy", inside)) for inside in insides]
    assert gated.startswith(f"source icons: cannot fetch {DATASET}@{COMMIT} from the hub: 403")
    assert no_folder.endswith("/dat does not exist")
    assert "Revision Not Found" in no_commit
    assert "Repository Not Found" in no_dataset
