import hashlib
import json
import random
import shutil
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from vectorark.lineage.audit import checks, hashes
from vectorark.lineage.audit.rebuild import choose
from vectorark.lineage.builds import provenance_of
from vectorark.tables.dataset import dataset_digest, read_split
from vectorark.tables.history import workspace


def failures(project, *options):
    answer = project.ask("audit", *options, status=1)
    return {check["check"]: "\n".join(check["problems"]) for check in answer["checks"] if check["problems"]}


def overwrite(file, data):
    file.chmod(0o644)
    file.write_bytes(data)


def forge(file, rows):
    """Give a file of the dataset these rows, and correct every hash of it: all but dvc.lock's."""
    table, sink = pa.Table.from_pylist(rows, pa.ipc.open_stream(str(file)).schema), pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema) as writer:
        writer.write_table(table)
    data = sink.getvalue().to_pybytes()
    old, new, digest = (
        *(hashlib.sha256(x).hexdigest() for x in (file.read_bytes(), data)),
        dataset_digest(file.parent),
    )
    file.unlink()
    file.with_name(file.name.replace(old[:16], new[:16])).write_bytes(data)
    for name in (
        "data/dataset/README.md",
        "data/dataset/croissant.json",
        "reports/build.json",
        "reports/provenance.json",
    ):
        text = Path(name).read_text().replace(old, new).replace(old[:16], new[:16])
        overwrite(Path(name), text.replace(digest, dataset_digest(file.parent)).encode())


@pytest.fixture
def without_rebuild(monkeypatch):
    """For faults that the quick checks must find on their own."""
    monkeypatch.setattr(checks, "rebuild", lambda *_: {})


@pytest.fixture
def train_file(project):
    file = max(Path("data/dataset").glob("train-*"), key=lambda file: file.stat().st_size)
    return file, pa.ipc.open_stream(file.read_bytes()).read_all().to_pylist()


def test_a_fresh_clone_passes_without_a_store_or_sources_and_is_left_as_it_was(project, tmp_path, monkeypatch):
    project.shell("dvc", "remote", "add", "--default", "storage", str(tmp_path / "remote"))
    project.shell("git", "rm", "-r", "--quiet", "icons", "table.jsonl", "reports/build.json")
    project.set("render", seed=9)  # not built yet
    project.commit("three")
    project.shell("dvc", "push")
    project.shell("git", "clone", "--quiet", ".", "../clone")
    clone = type(project)(tmp_path / "clone")
    clone.shell("dvc", "pull", "--allow-missing")
    shutil.rmtree(project.folder)
    monkeypatch.chdir(clone.folder / "stages")
    before = clone.files()
    assert "rebuild  ok     15 rows" in clone.run("audit")
    assert clone.ask("lineage", "6.svg")["rows"][0]["split"] == "train"
    assert clone.files() == before


def test_one_flipped_bit_in_any_output_is_found(project):
    build, chance = workspace(), random.Random(0)
    provenance = provenance_of(build)
    assert not list(hashes.against_lock(build, provenance))
    files = [file for folder in ("data", "reports") for file in sorted(Path(folder).rglob("*")) if file.is_file()]
    files.remove(Path("reports/index.html"))
    assert len(files) > 25
    for file in files:
        data = bytearray(sound := file.read_bytes())
        data[chance.randrange(len(data))] ^= 1 << chance.randrange(8)
        overwrite(file, data)
        assert any(str(file) in problem for problem in hashes.against_lock(build, provenance))
        overwrite(file, sound)


@pytest.mark.parametrize(
    "pattern", ["dataset/train-*", "dataset/README.md", "ledger/*", "curated/*.arrow", "polygons/m*"]
)
def test_a_damaged_file_is_reported_and_left_alone(pattern, project, without_rebuild):
    file = min(Path("data").glob(pattern))
    overwrite(file, b"\xff" * 9 + file.read_bytes()[9:-30])
    before = project.files()
    assert str(file) in failures(project)["hashes"]
    assert project.files() == before


def test_a_shard_cut_at_a_batch_boundary_is_found_even_with_its_hashes_corrected(project, without_rebuild):
    file = max(Path("data/dataset").glob("train-*"), key=lambda file: len(list(pa.ipc.open_stream(str(file)))))
    *batches, lost = pa.ipc.open_stream(file.read_bytes())
    forge(file, pa.Table.from_batches(batches).to_pylist())
    assert f"the dataset lacks the row id {lost['id'][0]}" in failures(project)["rows"]


def test_a_test_row_added_to_train_is_a_leak(project, train_file, without_rebuild):
    (file, rows), [held_out, _] = train_file, read_split("data/dataset", "test").to_pylist()
    forge(file, [*rows, held_out])
    assert failures(project)["leakage"] == "train row {0} copies test row {0}".format(held_out["id"])


def test_a_near_copy_under_a_train_rows_name_is_found_though_every_hash_and_count_agrees(project, train_file):
    (file, rows), [held_out, _] = train_file, read_split("data/dataset", "test").to_pylist()
    sampled = choose(pq.read_table("data/ledger"), 0, 0, "ingest")
    victim = next(row for row in rows if row["id"] not in sampled)
    x, rest = held_out["polygons"].split(",", 1)
    victim.update(polygons=f"{float(x) + 0.1:.2f},{rest}", paints=held_out["paints"])
    forge(file, rows)
    project.shell("dvc", "commit", "--force", "render")
    assert failures(project, "--sample=0") == {
        "leakage": f"train row {victim['id']} copies test row {held_out['id']}",
        "rebuild": f"row {victim['id']} comes out with another polygons in data/dataset",
    }


def test_the_projects_own_scripts_do_the_rebuild(project):
    script = Path("stages/render.py")
    script.write_text(script.read_text().replace("params.seed,", "params.seed + 1,"))
    [(check, problems)] = failures(project, "--sample=2").items()
    assert (check, problems.rpartition(": ")[2]) == ("rebuild", "stages/render.py")


def test_a_ledger_that_loses_a_row_a_wrong_report_and_a_pending_takedown_are_found(project, without_rebuild):
    file = min(Path("data/ledger").iterdir())
    rows = pq.read_table(file)
    file.unlink()
    pq.write_table(rows[1:], file)
    with Path("takedowns.jsonl").open("a") as takedowns:
        print(json.dumps({"sha256": rows["sha256"][1].as_py()}), file=takedowns)
    found = failures(project)["rows"]
    assert f"the ledger lacks the row id {rows['id'][0]}" in found
    assert "reports/build.json gives 17 as inputs; the ledger has 16" in found
    assert f"{rows['id'][1]} is in takedowns.jsonl" in found


def test_the_seed_alone_chooses_the_sample(project):
    ledger = pq.read_table("data/ledger")
    samples = [choose(rows, 3, seed, "ingest") for rows, seed in ((ledger, 1), (ledger[::-1], 1), (ledger, 2))]
    assert samples[0] == samples[1] != samples[2]
