import shutil

from vectorark.lineage.causes import recipe_changes
from vectorark.pipeline.provenance import Recipe
from vectorark.tables.dataset import read_split
from vectorark.tables.history import revision
from vectorark.tables.listing import Listed, write_listing


def whys(answer, kind):
    return {row["path"]: row["why"] for row in answer[kind]}


def test_each_row_that_differs_is_given_with_its_cause(project):
    answer = project.ask("diff", "one", "two")
    assert whys(answer, "added") == {
        "moved.svg": ["file moved from icons:5.svg"],
        "new.svg": ["new file"],
        "rival.svg": ["new file"],
    }
    [rival] = (row["id"] for row in answer["added"] if row["path"] == "rival.svg")
    assert whys(answer, "removed") == {
        "3.svg": ["file removed"],
        "5.svg": ["file moved to icons:moved.svg"],
        "k": [f"new duplicate: the same drawing as {rival} (icons: rival.svg)"],
    }
    old, new = (
        {row["path"]: row for row in read_split(revision(name).open("data/dataset"), "train").to_pylist()}
        for name in ("one", "two")
    )
    redrawn = {path for path in old.keys() & new.keys() if old[path] != new[path]} - {"4.svg"}
    assert 0 < len(redrawn) < 7
    cause = ["parameter render.scaled_share: 0.25 -> 0.6"]
    assert whys(answer, "changed") == {"4.svg": ["file edited"], **dict.fromkeys(redrawn, cause)}
    assert whys(project.ask("diff", "two", "one"), "added")["k"][-1].startswith("no longer duplicate")


def test_one_revision_is_compared_with_the_workspace(project):
    assert project.run("diff", "HEAD") == "HEAD to the workspace: 0 added, 0 removed, 0 changed\n"
    assert project.ask("diff", "one")["removed"] == project.ask("diff", "one", "two")["removed"]
    assert "and 2 more: new file" in project.run("diff", "one", "--limit=0")


def test_a_revision_that_is_unknown_or_not_fetched_is_named(project):
    assert "git knows no revision called '--all'" in project.run("diff", "--", "--all", status=1)
    shutil.move(".dvc/cache", "elsewhere")
    assert "data/ledger of one is not in DVC's cache" in project.run("diff", "one", status=1)


def test_a_cache_that_is_configured_elsewhere_is_read(project):
    shutil.move(".dvc/cache", "elsewhere")
    (project.folder / ".dvc/config.local").write_text("[cache]\n    dir = ../elsewhere\n")
    assert len(project.ask("diff", "one")["added"]) == 3


def test_a_file_that_has_left_the_object_store_is_passed_over_with_a_warning(project, s3):
    write_listing("data/dataset", {"train-00000-0000000000000000.arrow": Listed(f"{s3}/gone", "0" * 64, 1)})
    printed = project.run("diff", "one")
    assert "train-00000-0000000000000000.arrow is no longer in the store" in printed
    assert "3 added, 3 removed" in printed


def test_code_and_tools_are_causes():
    old = Recipe({"a": {"b": 1}}, {"x.py": "1", "y.py": "1"}, {"resvg": "0.5"}, [])
    new = old._replace(code={"x.py": "1", "y.py": "2", "z.py": "1"}, tools={"resvg": "0.6"})
    assert recipe_changes(old, new, "fit") == ["code of fit: y.py, z.py", "tool resvg: 0.5 -> 0.6"]
    assert recipe_changes(old, old, "fit") == []
    assert recipe_changes(None, new, "fit") == ["stage fit added"]
