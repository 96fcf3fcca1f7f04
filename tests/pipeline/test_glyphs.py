import json
import zipfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from projects import BOX, Project
from typefaces import collection, family_in, letters, true_type

from vectorark.cli import main
from vectorark.pipeline.glyphs import Fonts
from vectorark.pipeline.sources import ingest
from vectorark.pipeline.stage import Stage
from vectorark.settings import Source, load_settings
from vectorark.tables import archives
from vectorark.tables.dataset import SPLITS, read_split
from vectorark.tables.ingest import Ingest, pack_source
from vectorark.tables.inputs import Wanted
from vectorark.tables.shards import get_columns, rows_of
from vectorark.tables.store import Store


def test_fonts_are_built_traced_audited_and_taken_down(tmp_path, monkeypatch):
    (folder := tmp_path / "fonts").mkdir()
    train, validation, test = map(family_in, ("train", "validation", "test"))
    (single := tmp_path / "Solo.TTF").write_bytes(true_type(letters(60), train))
    (folder / "test.ttf").write_bytes(true_type(letters(130), test))
    (folder / "both.ttc").write_bytes(collection(true_type(letters(200), validation), true_type(letters(270), train)))
    (folder / "cut.otf").write_bytes(single.read_bytes()[:200])
    (folder / "box.svg").write_text(BOX.format(50, "red"))
    with zipfile.ZipFile(folder / "more.zip", "w") as archive:
        archive.writestr("bold.ttf", true_type(letters(340), f"{test} Bold"))
    project = Project(tmp_path / "project", single, folder)
    project.set("sources", fonts={"path": str(folder), "licence": "OFL-1.1", "characters": "K-T "})
    project.repro("render")

    monkeypatch.chdir(project.folder)
    for name in ("RAY_ADDRESS", "VECTORARK_STORE"):
        monkeypatch.delenv(name, raising=False)

    def ask(*arguments):
        result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.output

    def glyphs(*fonts):
        return {f"{font}/U+00{code}.svg" for font in fonts for code in ("4C", "54")}

    dataset = project.folder / "data/dataset"
    assert {split: set(read_split(dataset, split)["path"].to_pylist()) - {"box.svg"} for split in SPLITS} == {
        "train": glyphs("Solo.TTF", "both.ttc/1") | {"Solo.TTF/U+0044.svg"},
        "validation": glyphs("both.ttc/0"),
        "test": glyphs("test.ttf", "more.zip/bold.ttf"),
    }
    reasons = {path: row["reason"] for (_, path), row in project.ledger().items()}
    assert [reasons[path] for path in ("box.svg", "cut.otf", "test.ttf/U+0020.svg")] == [
        None,
        "malformed-font",
        "blank",
    ]

    ask("audit")
    rows = json.loads(ask("lineage", "test.ttf", "--json"))["rows"]
    assert [(row["file"], row["member"], row["split"]) for row in rows[1:]] == [
        (str(folder / "test.ttf"), f"U+00{code}.svg", "test") for code in ("4C", "54")
    ]
    row = json.loads(ask("lineage", str(single), "--json"))["rows"][1]
    assert (row["file"], row["member"]) == (str(single), "U+0044.svg")

    ask("takedown", str(folder / "test.ttf"), "fonts:more.zip/bold.ttf", "Solo.TTF/U+0044.svg")
    project.set("sources", fonts={"path": str(folder), "licence": "OFL-1.1"})
    with (stage := Stage("ingest", load_settings(), Store.of_project())).store.locked():
        packed = [ingest(stage, name, suffixes=(".svg",), columns=(), fonts=True) for name in ("Solo", "fonts")]
        tables = [get_columns(stage.store, [shard.digest]) for [shard] in packed]
    held = {path for table in tables for path, original in rows_of(table, ["path", "original"]) if original}
    assert glyphs("test.ttf", "more.zip/bold.ttf").isdisjoint(held)
    # Only a font that was given as a file is known by its own hash.
    assert {path.removesuffix("/U+0044.svg") for path in held if "0044" in path} == {
        "both.ttc/0",
        "both.ttc/1",
        "more.zip/bold.ttf",
    }


def test_a_stored_archive_is_opened_again_for_other_characters(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "LARGE_BYTES", 0)
    (tmp_path / "in").mkdir()
    with zipfile.ZipFile(tmp_path / "in/a.zip", "w") as archive:
        archive.writestr("a.ttf", true_type(letters()))
        archive.writestr("._a.ttf", true_type(letters()))

    def outcome(fonts):
        wanted = Wanted((".svg",), (), 99, bundles=fonts)
        [shard] = pack_source(store, Ingest("fonts", Path(tmp_path, "in"), "MIT", wanted, 64))
        return shard.kept, shard.rejected

    with (store := Store(tmp_path / "store")).locked():
        assert outcome(Fonts("L")) == (1, {"ingest/not-svg": 1})
        assert outcome(Fonts("LT")) == (2, {"ingest/not-svg": 1})
        assert outcome(Fonts(max_bytes=200)) == (0, {"ingest/not-svg": 1, "ingest/too-large": 1})
        assert outcome(None) == (0, {"ingest/not-svg": 2})


def test_a_backward_range_is_refused():
    with pytest.raises(ValueError, match="z-a runs backwards"):
        Source(path="a", licence="MIT", characters="z-a")
