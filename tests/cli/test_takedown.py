"""One project with a benchmark, a licence filter and the manual's filter stage, built before and after a takedown."""

import hashlib
import json
import re
import subprocess
from itertools import count
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from projects import BIN, Project, folder_of

from vectorark.model.record import RECORD, TRAINED
from vectorark.pipeline.identity import split_of
from vectorark.pipeline.takedowns import read_takedowns
from vectorark.tables.dataset import SPLITS, read_split

MANUAL = Path(__file__).parents[2] / "docs/curation.md"
SPIKES = "M0 0" + "".join(f"L{3 * step + 3} {step * 37 % 50 + 10}" for step in range(30)) + "V99H0z"
WEDGE, KITE, STEPS = "M0 0L90 {}L20 80z", "M45 0L80 {}L45 90L10 30z", "M0 0H30V{}H60V60H90V90H0z"


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


def svg(path, colour="red", split="train", more=""):
    page = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 99 99"><path d="{path}" fill="{colour}"/>{more}</svg>'
    return next(text for salt in count() if split_of(sha256(text := f"{page}<!--{salt}-->")) == split)


LOGO = svg(KITE.format(30))
ICONS = {
    "logo.svg": LOGO,
    "logo-blue.svg": svg(KITE.format(30), "blue"),
    "logo-moved.svg": svg(KITE.format(30.5)),
    "held-out.svg": svg(WEDGE.format(10), split="test"),
    "leak.svg": svg(WEDGE.format(10.5), "green"),
    "like-benchmark.svg": svg(STEPS.format(30.5)),
    "like-long-benchmark.svg": svg("M0 0H90V90H45V45H0z"),
    "two-colours.svg": svg("M0 0H50V50H0z", more='<circle cx="60" cy="60" r="30" fill="blue"/>'),
    "long.svg": svg(SPIKES),
    "long-blue.svg": svg(SPIKES, "blue"),
    "other.svg": svg(WEDGE.format(60)),
}
BENCHMARK = {
    "steps.svg": svg(STEPS.format(30)),
    "long.svg": svg(
        "M45 0H90V90H45z", more="".join(f'<path d="M0 {y}H50v4H0z" fill="red"/>' for y in (*range(0, 41, 3), 41))
    ),
    "cut.svg": "<svg",
}
TABLE = [
    {"id": "forbidden", "svg": svg(WEDGE.format(60), "blue"), "terms": ["MIT", "GPL-3.0"]},
    {"id": "free", "svg": svg("M0 0H90V20H0z"), "terms": ["ISC"]},
]


def add_the_manuals_filter(folder):
    section = MANUAL.read_text().partition("## Adding a filter stage")[2]
    script, *diffs = re.findall(r"```\w+\n(.*?)```", section, re.DOTALL)
    (folder / "stages/one_colour.py").write_text(script)
    for file, diff in zip((folder / "dvc.yaml", folder / "stages/curate.py"), diffs, strict=True):
        old, new = ("".join(line[1:] for line in diff.splitlines(True) if line[0] != sign) for sign in "+-")
        assert old in file.read_text()
        file.write_text(file.read_text().replace(old, new))


def takedown(project, *arguments, status=0):
    command = [BIN / "vectorark", "takedown", *arguments]
    done = subprocess.run(
        command, cwd=project.folder / "stages", env=project.environment, capture_output=True, text=True
    )
    assert (done.returncode, "Traceback" in done.stderr) == (status, False), done.stderr
    return done.stdout + done.stderr


def holders(project, *texts):
    """The outputs and stored files with one of these originals, or with a drawing, text or view made from one."""
    found, hashes = set(), set(map(sha256, texts))
    for name, data in (project.files("data") | project.files(".vectorark/store")).items():
        rows = pa.ipc.open_stream(data).read_all().to_pylist() if data.startswith(b"\xff" * 4) else []
        made = (
            row.get(column) for row in rows if row["sha256"] in hashes for column in ("drawing", "polygons", "views")
        )
        if any(made) or any(text.encode() in data for text in texts):
            found.add(name)
    return found


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    top = tmp_path_factory.mktemp("takedown")
    (top / "table.jsonl").write_text("\n".join(map(json.dumps, TABLE)))
    folders = {"icons": ICONS, "mirror": {"again.svg": LOGO}, "bench": BENCHMARK}
    sources = [folder_of(top / name, files) for name, files in folders.items()]
    project = Project(top / "project", top / "table.jsonl", *sources)
    project.set(
        "sources",
        table={"path": str(top / "table.jsonl"), "licence": "unknown", "licence_column": "terms"},
        bench={"path": str(top / "bench"), "licence": "GPL-3.0", "benchmark": True},
    )
    project.set("licences", deny=["GPL*"])
    project.set("curate", max_tokens=150)
    add_the_manuals_filter(project.folder)
    project.repro("render")
    project.run("git", "add", "--all")
    project.run("git", "-c", "user.name=Test", "-c", "user.email=test@example.org", "commit", "--message=Build")
    return project, project.ledger(), project.output


def test_the_ledger_names_each_leak_licence_and_filter(built):
    project, ledger, output = built
    expected = {
        ("icons", "held-out.svg"): (None, None),
        ("icons", "leak.svg"): ("near-duplicate", "nearly the same as test row {} (icons: held-out.svg)"),
        ("icons", "like-benchmark.svg"): ("near-duplicate", "nearly the same as benchmark row {} (bench: steps.svg)"),
        ("icons", "like-long-benchmark.svg"): (
            "near-duplicate",
            "nearly the same as benchmark row {} (bench: long.svg)",
        ),
        ("icons", "two-colours.svg"): ("excluded", "2 colours"),
        ("icons", "logo-moved.svg"): (None, None),
        ("icons", "other.svg"): (None, None),
        ("table", "forbidden"): ("licence", "MIT AND GPL-3.0 matches GPL* in licences.deny"),
        ("bench", "steps.svg"): ("benchmark", "a benchmark's rows stay out of the dataset"),
    }
    for name, (reason, detail) in expected.items():
        match = re.search(r"\((\w+): (.*)\)", detail or "")
        detail = detail.format(ledger[match.groups()]["id"]) if match else detail
        assert (ledger[name]["reason"], ledger[name]["detail"]) == (reason, detail)
    assert ledger["icons", "two-colours.svg"]["stage"] == "one_colour"
    assert ledger["bench", "long.svg"]["reason"] == "too-many-tokens"
    assert (ledger["table", "free"]["outcome"], ledger["table", "free"]["licence"]) == ("kept", "ISC")
    assert json.loads((project.folder / "data/dataset/croissant.json").read_text())["license"] == ["ISC", "unknown"]
    assert "1 benchmark inputs gave no drawing" in output


def test_a_dry_run_or_a_wrong_name_changes_nothing(built):
    project, ledger, _ = built
    before = project.files(".vectorark/store"), (project.folder / "takedowns.jsonl").read_text()
    output = takedown(project, "other.svg", "--dry-run")
    assert set(re.findall(r"would take down: (\w+)", output)) == {
        ledger[name]["id"] for name in (("icons", "other.svg"), ("table", "forbidden"))
    }
    assert "is not a file, a SHA-256, or the id" in takedown(project, "other.svg", "nothing.svg", status=1)
    assert "names 2 different files" in takedown(project, "long.svg", status=1)
    assert before == (project.files(".vectorark/store"), (project.folder / "takedowns.jsonl").read_text())


def test_a_takedown_removes_every_copy_for_good(built):
    project, before, _ = built
    gone = {("icons", name): text for name, text in ICONS.items() if name.startswith(("logo", "long"))}
    gone["mirror", "again.svg"] = LOGO
    checkpoint = project.folder / "models/promoted"
    checkpoint.mkdir(parents=True)
    (checkpoint / RECORD).write_text("{}")
    pq.write_table(pa.table({"sha256": [sha256(ICONS["logo-moved.svg"])]}), checkpoint / TRAINED)
    commit = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=project.folder, text=True)[:12]
    assert any(name.startswith("v1/") for name in holders(project, *gone.values()))

    claimed = folder_of(project.folder.parent / "claim", {"mine.svg": svg("M0 0H90L45 90z")}) / "mine.svg"
    output = takedown(project, before["icons", "logo.svg"]["id"], "icons:long.svg", claimed, "--note=ticket 1")
    assert set(re.findall(r"taken down: \w+ \((\w+): (.*)\)", output)) == set(gone)
    assert re.findall("still held by (.*)", output) == [f"the data at {commit}", "models/promoted"]
    assert not any(name.startswith("v1/") for name in holders(project, *gone.values()))
    entries = read_takedowns(project.folder / "takedowns.jsonl")
    assert {entry.sha256: entry.note for entry in entries} == dict.fromkeys(
        map(sha256, [*gone.values(), claimed.read_text()]), "ticket 1"
    )

    later = {"later.svg": svg(KITE.format(29.6), "black"), "claimed.svg": svg("M0 0H90L45.5 90z", "blue")}
    folder_of(project.folder.parent / "icons", later | {"renamed.svg": LOGO})
    project.repro("render")
    assert "2 new copies of drawings that were taken down" in project.output
    assert holders(project, *gone.values()) == set()
    after = project.ledger()
    stages = {name: row["stage"] for name, row in after.items() if row["reason"] == "taken-down"}
    assert stages == dict.fromkeys([*gone, ("icons", "renamed.svg")], "ingest") | {
        ("icons", name): "curate" for name in later
    }
    assert all(after[name] == row for name, row in before.items() if name not in gone)
    kept = {path for split in SPLITS for path in read_split(project.folder / "data/dataset", split)["path"].to_pylist()}
    assert kept == {"held-out.svg", "other.svg", "free"}

    assert "(icons: later.svg)" in takedown(project)
    assert not any(name.startswith("v1/") for name in holders(project, *later.values()))
    hashes = {entry.sha256 for entry in read_takedowns(project.folder / "takedowns.jsonl")}
    assert hashes == {entry.sha256 for entry in entries} | set(map(sha256, later.values()))


def test_the_bytes_that_a_file_had_before_an_edit_go_too(tmp_path):
    icons = folder_of(tmp_path / "icons", {"logo.svg": LOGO, "other.svg": ICONS["other.svg"]})
    project = Project(tmp_path / "project", icons)
    project.repro("render")
    (icons / "logo.svg").write_text(edited := f"{LOGO}<!--edited-->")
    project.repro("render")
    takedown(project, "logo.svg")
    entries = read_takedowns(project.folder / "takedowns.jsonl")
    assert {entry.sha256 for entry in entries} == {sha256(LOGO), sha256(edited)}
    assert not any(name.startswith("v1/") for name in holders(project, LOGO))


def test_a_file_can_be_taken_down_before_the_first_build(tmp_path):
    icons = folder_of(tmp_path / "icons", {"logo.svg": LOGO, "cut.svg": "<svg"})
    project = Project(tmp_path / "project", icons)
    output = takedown(project, icons / "logo.svg", icons / "cut.svg")
    assert f"no drawing of {sha256('<svg')} to fingerprint" in output
    entries = read_takedowns(project.folder / "takedowns.jsonl")
    assert {entry.sha256: bool(entry.fingerprint) for entry in entries} == {sha256(LOGO): True, sha256("<svg"): False}
