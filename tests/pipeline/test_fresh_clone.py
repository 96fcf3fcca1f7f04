import shutil

from projects import BOX, Project, folder_of

NOTE = """) -> {}:
    with open({!r}, "a") as log:
        print({!r}, file=log)
"""


def test_a_clone_that_has_pulled_the_outputs_works_only_on_the_rows_that_change(tmp_path):
    files = {f"{width}.svg": BOX.format(width, "red") for width in range(20, 80, 4)}
    others = {"20-blue.svg": BOX.format(20, "blue"), "40-cut.svg": "<svg", "60.txt": "?"}
    icons = folder_of(tmp_path / "icons", files | others)
    project, log = Project(tmp_path / "project", icons), tmp_path / "calls"
    project.set("ingest", shard_rows=6)
    project.set("render", views=2)
    stages = {"normalise": "Normalised", "polygonise": "Polygonised", "curate": "Curated", "render": "Rendered"}
    for stage, result in stages.items():
        script = project.folder / f"stages/{stage}.py"
        script.write_text(script.read_text().replace(f") -> {result}:\n", NOTE.format(result, str(log), stage)))
    project.repro("render")
    assert set(log.read_text().split()) == set(stages)
    assert "duplicate" in {row["reason"] for row in project.ledger().values()}

    clone = project.clone(tmp_path / "clone")
    (icons / "44.svg").unlink()
    folder_of(icons, {"20-new.svg": BOX.format(4, "green")})
    log.unlink()
    clone.repro("render")
    assert log.read_text().split() == list(stages)

    shutil.rmtree(project.folder / "data")
    shutil.rmtree(project.folder / ".vectorark/store")
    project.repro("render")
    assert clone.files("data") == project.files("data")
