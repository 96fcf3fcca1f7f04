import hashlib
import shutil
import subprocess
import sys
import unicodedata
from importlib import metadata
from pathlib import Path

import datasets
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from vectorark.lineage.find import origin


def paths(answer):
    return sorted(row["path"] for row in answer["rows"])


def test_every_row_leads_to_its_views_in_the_dataset(project):
    for entry in pq.read_table("data/ledger").to_pylist():
        [row] = project.ask("lineage", entry["id"].upper())["rows"]
        assert row.items() >= entry.items()
        found = [pa.ipc.open_stream(view["file"]).read_all()["id"][view["row"]].as_py() for view in row["views"]]
        assert found == [entry["id"]] * (entry["outcome"] == "kept")


def test_a_row_leads_to_its_member_and_to_the_recipe_as_it_was(project):
    script = hashlib.sha256(Path("stages/render.py").read_bytes()).hexdigest()
    project.set("polygonise", tolerance=0.5)
    project.set("sources", "icons", licence="GPL")
    Path("stages/render.py").write_text("")
    answer = project.ask("lineage", "set.zip/inner/a.svg")
    [row], stages = answer["rows"], answer["build"]["stages"]
    assert (row["file"], row["member"], row["licence"]) == ("icons/set.zip", "inner/a.svg", "MIT")
    assert row["sha256"] == hashlib.sha256(project.drawing(20).encode()).hexdigest()
    assert list(stages) == ["ingest", "normalise", "polygonise", "curate", "render"]
    assert stages["polygonise"]["params"] == {"polygonise": {"tolerance": 0.2}}
    assert stages["render"]["files"]["stages/render.py"] == script
    assert stages["render"]["tools"]["vtracer"] == metadata.version("vtracer")
    assert "vtracer" not in stages["normalise"]["tools"]
    old = project.ask("lineage", "3.svg", "--rev", "one")
    assert old["build"]["stages"]["render"]["params"]["render"]["scaled_share"] == 0.25


def test_a_file_is_found_by_any_of_its_names_from_any_folder(project, monkeypatch, tmp_path):
    shutil.copy("icons/6.svg", tmp_path / "renamed.svg")
    monkeypatch.chdir("stages")
    for name in ("6.svg", "./6.svg", "icons:6.svg", "../icons/6.svg", str(tmp_path / "renamed.svg")):
        assert paths(project.ask("lineage", name)) == ["6.svg"]
    assert paths(project.ask("lineage", "../icons/set.zip")) == ["set.zip/inner/a.svg", "set.zip/inner/twin.svg"]
    assert paths(project.ask("lineage", "../table.jsonl")) == ["k", "m"]
    assert "did you mean icons:set.zip/inner/a.svg?" in project.run("lineage", "A.svg", status=1)


def test_a_file_leads_to_its_rejection_its_copies_and_its_checkpoints(project):
    assert "rejected by normalise as malformed-xml" in project.run("lineage", "cut.svg")
    assert [copy["path"] for copy in project.ask("lineage", "rival.svg")["rows"][0]["copies"]] == ["k"]
    trained = {name: project.ask("lineage", name)["rows"][0]["checkpoints"] for name in ("6.svg", "1.svg", "new.svg")}
    assert trained == {"6.svg": [{"path": "models/promoted", "revisions": []}], "1.svg": [], "new.svg": []}
    gone = hashlib.sha256(project.drawing(3).encode()).hexdigest()
    assert "models/promoted was trained on it" in project.run("lineage", gone, status=1)


def test_a_checkpoint_that_only_a_revision_holds_is_found(project):
    project.shell("dvc", "stage", "add", "--name=old", "--outs=models/old", "cp -r models/promoted models/old")
    project.shell("dvc", "repro", "--single-item", "old")
    project.commit("three")
    shutil.rmtree("models")
    expected = [{"path": "models/old", "revisions": [project.shell("git", "rev-parse", "three")[:12]]}]
    assert project.ask("lineage", "6.svg")["rows"][0]["checkpoints"] == expected
    shutil.rmtree(".dvc/cache")
    assert project.ask("lineage", "6.svg")["unread_checkpoints"] == expected


def test_names_and_credits_stay_text_and_the_dataset_still_loads(project, monkeypatch, tmp_path):
    printed = project.run("lineage", unicodedata.normalize("NFD", "<b>\x1b[2J*é.svg"))
    assert r"<b>\x1b[2J*é.svg" in printed
    card = Path("data/dataset/README.md").read_text()
    assert r"| MIT | The \<Icons\> Authors |" in card
    assert "| table | 1 | 0 | CC0-1.0 |  |\n| table | 1 | 1 | unknown |  |" in card
    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
    loaded = datasets.load_dataset("data/dataset", cache_dir=str(tmp_path / "cache"))
    assert loaded.num_rows == {"train": 11, "validation": 1, "test": 2}


@pytest.mark.parametrize("folder", ["data/ledger", "data/dataset"])
def test_a_damaged_build_gets_a_message(folder, project):
    for file in Path(folder).iterdir():
        file.unlink()
        file.write_text("not a table")
    assert "Error: " in project.run("lineage", "6.svg", status=1)


def test_it_imports_nothing_slow(project):
    command = [sys.executable, "-X", "importtime", Path(sys.executable).with_name("vectorark"), "lineage", "6.svg"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert imported.isdisjoint({"numba", "dvc", "torch", "ray", "boto3", "pandas.core"})


@pytest.mark.parametrize("command", [("lineage", "a.svg"), ("audit",), ("diff", "HEAD"), ("gc",)])
def test_a_command_says_when_there_is_no_project_or_no_build(command, project, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "is not inside a project" in project.run(*command, status=1)
    project.run("init", "new")
    monkeypatch.chdir("new/stages")
    expected = {"diff": "git knows no revision called 'HEAD'", "gc": "nothing to collect"}
    assert expected.get(command[0], "no dataset yet") in project.run(*command, status=command[0] != "gc")


@pytest.mark.parametrize(
    ("source", "path", "expected"),
    [
        ("/a/set.tar.gz", "b/c.zip/d.svg", ("/a/set.tar.gz", "b/c.zip/d.svg")),
        ("s3://a/b/", "c/d.parquet/row-7", ("s3://a/b/c/d.parquet", "row-7")),
        ("/a", "b/c.svg", ("/a/b/c.svg", None)),
        ("/a", "broken.zip", ("/a/broken.zip", None)),
        ("/a/b.svg", "b.svg", ("/a/b.svg", None)),
    ],
)
def test_a_path_is_parted_into_file_and_member(source, path, expected):
    assert origin(source, path) == expected


def test_the_rejected_inputs_are_listed_with_their_reasons(project, monkeypatch):
    ledger = pq.read_table("data/ledger").to_pylist()
    rejected = [row for row in ledger if row["outcome"] == "rejected"]
    assert project.ask("lineage", "--rejected")["rows"] == rejected
    *lines, count = project.run("lineage", "--rejected").splitlines()
    assert (len(lines), count) == (len(rejected), f"{len(rejected)} of {len(ledger)} inputs rejected")
    assert any(line.startswith("icons:cut.svg: malformed-xml: ") for line in lines)
    monkeypatch.setenv("HOME", str(project.folder))
    assert paths(project.ask("lineage", "--rejected", "~/icons/set.zip")) == ["set.zip/inner/twin.svg"]
    assert "give an ID or a PATH" in project.run("lineage", status=2)
