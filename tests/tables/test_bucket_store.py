import hashlib
import json
from pathlib import Path

import pytest

from vectorark.tables import bucket
from vectorark.tables.dataset import download, list_files, read_file
from vectorark.tables.errors import BuildError
from vectorark.tables.shards import get_columns, read_output, write_output
from vectorark.tables.store import Damaged, Store


@pytest.fixture
def remote(s3, store, monkeypatch):
    """`store` stays the local one."""
    monkeypatch.setenv("VECTORARK_STORE", f"{s3}/my store/")
    return Store.of_project()


def test_files_and_records_come_back_and_can_be_listed_and_deleted(remote):
    kept, gone = remote.put(b"kept"), remote.put(b"to go")
    remote.delete(gone)
    assert (remote.get(kept).to_pybytes(), remote.holds(kept), remote.holds(gone)) == (b"kept", True, False)
    assert [(found.digest, found.size) for found in remote.objects()] == [(kept, 4)]
    for version, task in (("one", "a"), ("one", "b"), ("one-more", "c")):
        remote.remember(version, task, [task])
    assert (remote.recall("one", "a"), remote.recall("one", "c")) == (["a"], None)
    assert sorted(remote.history("one")) == [["a"], ["b"]]


def test_an_overwritten_file_is_noticed_and_mended(remote):
    digest = remote.put(b"sound")
    bucket.write(remote.uri(digest), b"wound")
    assert not remote.holds(digest)
    bucket.write(remote.uri(digest), b"wound", Metadata={"sha256": digest})
    with pytest.raises(Damaged):
        remote.get(digest)
    assert remote.get(remote.put(b"sound")).to_pybytes() == b"sound"


def test_an_output_lists_each_shard_and_names_its_store_to_a_build_with_another(remote, store, pack, s3):
    shards = pack({f"{number}.svg": b"x" for number in range(20)}, store=remote)
    write_output(remote, "out", shards)
    assert {file.name for file in Path("out").iterdir()} == {"manifest.json", "objects.json"}
    listed = json.loads(Path("out/objects.json").read_text())["files"].values()
    assert sum(file["rows"] for file in listed) == 20
    assert all(hashlib.sha256(bucket.read(file["uri"])[0]).hexdigest() == file["sha256"] for file in listed)
    assert read_output(remote, "out") == shards
    with pytest.raises(BuildError, match=f"set VECTORARK_STORE={s3}/my store$"):
        read_output(store, "out")


def test_a_project_that_moves_to_an_object_store_takes_its_outputs_along(remote, store, pack):
    write_output(store, "out", pack({"a.svg": b"a"}))
    [shard] = read_output(remote, "out")
    assert get_columns(remote, [shard.digest])["original"].to_pylist() == [b"a"]


def test_a_download_is_checked_and_holds_nothing_of_an_earlier_build(remote):
    for data in (b"old", b"new"):
        digest = remote.put(data)
        remote.publish("dataset", {f"train-my-icons-00000-{digest[:16]}.arrow": digest}, {digest: 1})
        download("dataset", "copy")
    assert [file.read_bytes() for file in Path("copy").iterdir()] == [b"new"]
    bucket.write(remote.uri(digest), b"now")
    with pytest.raises(BuildError, match="is damaged"):
        read_file("dataset", *list_files("dataset"))


def test_a_wrong_key_is_a_fault_and_not_an_empty_store(remote, monkeypatch):
    monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "wrong")
    bucket._client.cache_clear()
    with pytest.raises(BuildError, match=r"cannot use s3://test/.*SignatureDoesNotMatch"):
        remote.recall("version", "task")


@pytest.mark.parametrize("where", ["gs://bucket/store", "s3://", "s3:///store"])
def test_a_store_of_another_kind_is_refused(where, monkeypatch):
    monkeypatch.setenv("VECTORARK_STORE", where)
    with pytest.raises(BuildError, match="must be a folder or s3://BUCKET/PREFIX"):
        Store.of_project()


def test_a_node_that_lacks_the_mount_says_so(pack, tmp_path):
    with pytest.raises(BuildError, match=r"has no store at .*every node mounts"):
        pack({"a.svg": b"a"}, store=Store(tmp_path / "unmounted/v1"))
