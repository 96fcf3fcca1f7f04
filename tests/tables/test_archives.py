import io
import random
import tarfile
import zipfile
from pathlib import Path

import pytest

from vectorark.tables import archives, sources
from vectorark.tables.store import Store


def zipped(*names):
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr(zipfile.ZipInfo(f"{name}.svg"), f"drawing {name}")
    return data.getvalue()


@pytest.fixture
def opened(monkeypatch):
    """Every archive counts as large. Gives the names of those that have been opened."""
    names, read = [], sources._read_container
    monkeypatch.setattr(archives, "LARGE_BYTES", 0)
    monkeypatch.setattr(sources, "_read_container", lambda *args: names.append(args[1]) or read(*args))
    return names


def test_only_changed_archives_are_opened_and_the_shards_are_those_of_a_first_build(opened, pack, read, store):
    files = {"b.zip": zipped(*range(30)), "b.zip.zip": zipped("x"), "d.zip": zipped("y")}
    files |= dict.fromkeys(("a.svg", "b.zip-.svg", "b.zip0.svg", "z.svg"), b"loose")
    pack(files)
    opened.clear()
    files |= {"c.zip": zipped("new"), "d.zip": zipped("edited")}
    shards = pack(files)
    assert sorted(opened) == ["c.zip", "d.zip"]
    paths = [row["path"] for row in read(shards)]
    assert (paths, len(paths)) == (sorted(paths), 37)
    with (empty := Store(Path("another").absolute())).locked():
        assert pack(files, store=empty) == shards

    opened.clear()
    store.delete(next(shard for shard in shards if shard.first.startswith("b.zip/")).digest)
    assert (pack(files), opened) == (shards, ["b.zip"])
    assert pack(files, shard_rows=2) != shards


def test_an_archive_that_is_cut_short_keeps_its_row_in_the_ledger(opened, pack, read):
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w") as archive:
        for name in "abc":
            member = tarfile.TarInfo(f"{name}.svg")
            member.size = 512
            archive.addfile(member, io.BytesIO(random.Random(0).randbytes(512)))
    first, second = (pack({"cut.tar": data.getvalue()[:2100]}) for _ in range(2))
    assert first == second
    assert [(row["path"], row["reason"]) for row in read(second)][:2] == [
        ("cut.tar", "unreadable"),
        ("cut.tar/a.svg", None),
    ]
