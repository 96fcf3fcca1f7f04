"""Projects made by `vectorark init` and built by the real DVC, which is called without activating anything."""

import hashlib
import json
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import datasets
import pyarrow.parquet as pq
import pytest
from projects import BOX, Project, folder_of

from vectorark.pipeline.demo import write_sample
from vectorark.tables.dataset import SPLITS, dataset_digest, read_split

ROOT = Path(__file__).parents[2]


def test_the_whole_pipeline_accounts_for_every_input_and_then_rests(tmp_path, monkeypatch):
    write_sample("lucide", 220, tmp_path / "lucide.zip")
    files = {"box.svg": BOX.format(60, "red"), "empty.svg": "", "cut.svg": "<svg", "notes.txt": "?"}
    own = folder_of(tmp_path / "own", files)
    (tmp_path / "copies.jsonl").write_text(json.dumps({"Svg": BOX.format(60, "blue")}))
    project = Project(tmp_path / "project", tmp_path / "lucide.zip", own, tmp_path / "copies.jsonl")
    project.set("train", steps=2, batch_size=2)
    project.set("evaluate", max_rows=2, max_new_tokens=16, learned=False, systems=["model", "vtracer"])
    assert project.repro()[-7:] == ["normalise", "polygonise", "curate", "render", "train", "evaluate", "report"]
    assert project.output.count("starting Ray") == 1
    assert (project.folder / "reports/eval.json").exists()
    assert project.repro() == []

    ledger = project.ledger()
    assert pq.read_table(project.folder / "data/ledger").num_rows == len(ledger) == 225
    assert {path: (row["stage"], row["reason"]) for (source, path), row in ledger.items() if source != "lucide"} == {
        "box.svg": (None, None),
        "cut.svg": ("normalise", "malformed-xml"),
        "empty.svg": ("normalise", "empty-file"),
        "notes.txt": ("ingest", "not-svg"),
        "row-1": ("curate", "duplicate"),
    }
    assert ledger["own", "box.svg"]["id"] in ledger["copies", "row-1"]["detail"]
    assert ledger["own", "box.svg"]["sha256"] == hashlib.sha256(files["box.svg"].encode()).hexdigest()

    monkeypatch.setattr(datasets.config, "HF_UPDATE_DOWNLOAD_COUNTS", False)
    loaded = datasets.load_dataset(str(project.folder / "data/dataset"), cache_dir=str(tmp_path / "cache"))
    rows = [row for split in SPLITS for row in loaded[split]]
    assert sorted(row["id"] for row in rows) == sorted(row["id"] for row in ledger.values() if row["outcome"] == "kept")
    assert {row["image"].size for row in rows} == {(448, 448)}
    assert all(len(row["paints"]) == len(row["polygons"].split("\n")) for row in rows)
    poses = {split: {(view["rotation"], view["scale"]) for view in loaded[split]["view"]} for split in SPLITS}
    assert poses["test"] == poses["validation"] == {(0, 1)} < poses["train"]

    [box] = [row for row in rows if row["path"] == "box.svg"]
    a, b, c, d, e, f = box["transform"]
    vertices = (map(float, vertex.split(",")) for vertex in box["polygons"].split())
    corners = {(round(a * x + c * y + e), round(b * x + d * y + f)) for x, y, _ in vertices}
    assert (corners, box["paints"][0]["fill"]) == ({(10, 20), (70, 20), (70, 50), (10, 50)}, "#ff0000ff")

    report = json.loads((project.folder / "reports/build.json").read_text())
    assert (report["inputs"], report["kept"]) == (225, len(rows))
    assert report["digest"] == dataset_digest(project.folder / "data/dataset")


def test_a_changed_project_has_the_bytes_of_one_built_from_nothing(tmp_path):
    first = folder_of(tmp_path / "first", {f"{width}.svg": BOX.format(width, "red") for width in range(20, 50)})
    second = folder_of(tmp_path / "second", {"twin.svg": BOX.format(25, "blue")})
    gone = folder_of(tmp_path / "gone", {"a.svg": BOX.format(80, "red")})
    project = Project(tmp_path / "project", first, second, gone)
    project.set("ingest", shard_rows=4)
    project.repro("render")
    assert "starting Ray" not in project.output
    assert project.ledger()["second", "twin.svg"]["reason"] == "duplicate"

    project.set("render", views=2)
    assert project.repro("render") == ["check", "render"]
    distinct = [row["reason"] for row in project.ledger().values() if row["reason"] != "duplicate"]
    assert (len(distinct), set(distinct)) == (31, {None, "near-duplicate"})
    views = sum(read_split(project.folder / "data/dataset", split).num_rows for split in SPLITS)
    assert views == 2 * distinct.count(None)

    (first / "20.svg").unlink()
    folder_of(first, {"31.svg": BOX.format(70, "green"), "new.svg": BOX.format(75, "green")})
    anew = Project(tmp_path / "anew", second, first)
    anew.set("ingest", shard_rows=4)
    anew.set("render", views=2)
    shutil.copy(anew.folder / "params.yaml", project.folder)
    assert "ingest@second" not in project.repro("render")
    assert project.ledger()["first", "25.svg"]["reason"] == "duplicate"
    anew.repro("render")
    assert project.files("data") == anew.files("data")

    project.set("curate", max_tokens=5)
    project.repro("render", status=1)
    assert "the dataset has no usable row: 0 kept, 31 rejected (31 too-many-tokens)" in project.output


def test_a_mistake_in_the_parameters_or_a_missing_source_is_named_before_any_work(tmp_path):
    project = Project(tmp_path / "project", folder_of(tmp_path / "icons", {"a.svg": BOX.format(9, "red")}))
    project.set("train", stepz=1)
    assert project.repro(status=1) == ["locate", "check"]
    assert "train.stepz: unknown key; did you mean steps?" in project.output

    params = project.folder / "params.yaml"
    params.write_text(re.sub(r".*stepz.*\n", "", params.read_text()))
    shutil.rmtree(tmp_path / "icons")
    assert project.repro(status=1) == ["check"]
    assert f"source icons: {tmp_path / 'icons'} does not exist" in project.output


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "it is empty"),
        ({"a.npy": "x"}, "0 kept, 1 rejected (1 not-svg). For example, a.npy: the name does not end in .svg"),
        ({"a.svg": ""}, "0 kept, 1 rejected (1 empty-file). For example, a.svg: "),
    ],
)
def test_a_source_with_no_usable_row_stops_the_build(files, message, tmp_path):
    project = Project(tmp_path / "project", folder_of(tmp_path / "icons", files))
    project.repro("render", status=1)
    assert re.search(f"error: source icons.* has no usable row: {re.escape(message)}", project.output)


def test_a_project_made_from_a_wheel_notices_which_stages_a_library_edit_reaches(tmp_path):
    subprocess.run([sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name.split("/")[0] for name in wheel.namelist() if ".dist-info" not in name} == {"vectorark"}
        assert "vectorark/report/templates/style.css" in wheel.namelist()
        wheel.extractall(tmp_path / "site")
    project = Project(tmp_path / "project", PYTHONPATH=str(tmp_path / "site"))
    assert project.repro("ingest@lucide") == ["locate", "check", "demo@lucide", "ingest@lucide"]

    def reached(module):
        before = project.files(".vectorark/versions")
        with (tmp_path / "site/vectorark" / module).open("a") as file:
            file.write("# edited\n")
        ran = project.repro("ingest@lucide")
        changed = {name for name, text in project.files(".vectorark/versions").items() if text != before[name]}
        return ran, {name.removesuffix(".json") for name in changed}

    assert reached("cli/init.py") == (["check"], set())
    assert reached("tables/sources.py") == (["check", "ingest@lucide"], {"ingest"})
    assert reached("pipeline/examples.py") == (["check"], {"render"})
    assert reached("model/training.py") == (["check"], {"train"})
    assert reached("polygon/polygonise.py")[1] >= {"polygonise", "render"}
    assert project.repro("ingest@lucide") == []
