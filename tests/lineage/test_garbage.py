import hashlib
import json
import shutil
import threading
from pathlib import Path

from vectorark.lineage.garbage import Needs
from vectorark.tables.history import revision
from vectorark.tables.shards import read_manifest
from vectorark.tables.store import Store


def held():
    return {stored.digest for stored in Store.of_project().objects()}


def digests(name, *outputs):
    files = (file for output in outputs for file in revision(name).open(output).glob("*.arrow"))
    return {hashlib.sha256(file.read_bytes()).hexdigest() for file in files}


def forget_the_first_commit(project):
    project.shell("sh", "-c", "git tag -d one two && git reset --soft $(git commit-tree -m two HEAD^{tree})")


def test_it_only_lists_until_told_and_keeps_what_revisions_refer_to(project):
    needed, stray = held(), Store.of_project().put(b"stray")
    before = project.files()
    assert project.run("gc").split()[:2] == [stray, "5"]
    assert project.files() == before
    assert "deleted 1 files" in project.run("gc", "--delete")
    assert held() == needed


def test_a_shallow_clone_cannot_know_all_that_is_needed(project, tmp_path, monkeypatch):
    project.shell("git", "clone", "--quiet", "--depth=1", f"file://{project.folder}", str(tmp_path / "shallow"))
    monkeypatch.chdir(tmp_path / "shallow")
    (needs := Needs()).add_project()
    assert any("shallow clone" in name for name in needs.unread)


def test_the_record_of_an_archive_lasts_as_long_as_its_shards(project):
    store, [shard, *_] = Store.of_project(), read_manifest("data/ingested/icons")
    store.remember("archives", "current", [shard._asdict()])
    store.remember("archives", "old", [shard._asdict(), shard._replace(digest=store.put(b"old"))._asdict()])
    project.run("gc", "--delete")
    assert [task for kind, task in store.records() if kind == "archives"] == ["current"]


def test_a_checkpoint_keeps_its_dataset_and_the_next_build_stays_incremental(project):
    dataset, shards = (digests("one", name) - digests("two", name) for name in ("data/dataset", "data/polygons"))
    forget_the_first_commit(project)
    project.run("gc", "--delete")
    assert dataset <= held()
    assert shards
    assert not shards & held()
    shutil.rmtree("models")
    project.run("gc", "--delete")
    assert not dataset & held()

    store = Store.of_project()
    before = {
        file: file.stat().st_mtime_ns for file in store.root.glob("*/*/*") if len(file.parent.name) in (2, 32, 42)
    }
    for stage in ("curate", "render"):
        project.shell("python", f"stages/{stage}.py")
    assert {file: file.stat().st_mtime_ns for file in store.root.glob("*/*/*") if file in before} == before
    assert "would delete 0 files (0.0 MB) and 0 records" in project.run("gc")


def test_it_waits_for_a_running_stage_and_spares_the_shards_of_a_killed_one(project):
    store, answers = Store.of_project(), []
    waiting = threading.Thread(target=lambda: answers.append(project.run("gc", "--delete")))
    with store.locked():
        waiting.start()
        source = read_manifest("data/ingested/icons")[0]
        shards = {version: store.put(version.encode()) for version in ("abandoned", "running")}
        for version, digest in shards.items():
            store.remember("latest", "normalise-normalise_row", version)
            store.remember(version, "task", {"inputs": [source.digest], "output": {"digest": digest}})
        shutil.rmtree("data/normalised")  # as DVC does before it runs the stage
        waiting.join(0.5)
        assert not answers
    waiting.join()
    assert held() >= {shards["running"], *digests("two", "data/normalised")}
    assert shards["abandoned"] not in held()
    assert [bool(store.recall(version, "task")) for version in shards] == [False, True]


def test_another_project_that_shares_the_store_keeps_its_files(project, tmp_path):
    shutil.copytree(project.folder, tmp_path / "other", symlinks=True)
    before = held()
    forget_the_first_commit(project)
    project.run("gc", "--delete", "--also", str(tmp_path / "other"))
    assert held() == before
    assert "not a project's top folder" in project.run("gc", "--delete", "--also", "stages", status=1)


def test_an_object_store_is_collected_only_when_every_revision_can_be_read(project, s3, monkeypatch):
    [(version, key, record), *_] = json.loads(Path("data/normalised/tasks.json").read_text())["tasks"]
    data = Store.of_project().get(record["output"]["digest"])
    monkeypatch.setenv("VECTORARK_STORE", s3)
    store = Store.of_project()
    needed, _ = store.put(data), store.put(b"stray")
    store.remember(version, key, record)
    store.remember("old", key, record)
    shutil.rmtree(".dvc/cache")
    assert "--ignore-missing" in project.run("gc", "--delete", status=1)
    assert len(held()) == 2
    project.run("gc", "--delete", "--ignore-missing")
    assert (held(), list(store.records())) == ({needed}, [(version, key)])
