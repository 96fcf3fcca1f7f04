import hashlib
import io
import os
import stat
import tarfile
import zipfile
from pathlib import Path

import pytest

from vectorark.tables.errors import BuildError

FILES = {
    "LICENSE": b"text",
    "UPPER.SVG": b"<upper/>",
    "__MACOSX/._a.svg": b"\0\5\x16\7",
    "a.svg": b"<a/>",
    "big.svg": b" " * 100_001,
    "deep/er/b.svgz": b"\x1f\x8b",
    "empty.svg": b"",
    "limit.svg": b" " * 100_000,
    "图标.svg": b"<c/>",
}
REJECTED = {"LICENSE": "not-svg", "__MACOSX/._a.svg": "not-svg", "big.svg": "too-large"}


def write_folder(path, files):
    for name, data in files:
        Path(path, name).parent.mkdir(parents=True, exist_ok=True)
        Path(path, name).write_bytes(data)
    return Path(path)


def write_zip(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        archive.mkdir("deep")
        for name, data in files:
            archive.writestr(name, data)
    return Path(path)


def write_tar(path, files):
    compression = {".tar": "", ".tgz": "gz"}.get(Path(path).suffix, Path(path).suffix[1:])
    with tarfile.open(path, f"w:{compression}") as archive:
        for name, data in files:
            member = tarfile.TarInfo(f"./{name}")
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return Path(path)


@pytest.mark.parametrize(
    ("write", "name"),
    [(write_folder, "icons"), (write_zip, "icons.ZIP")]
    + [(write_tar, f"icons.{suffix}") for suffix in ("tar", "tar.gz", "tgz", "tar.bz2", "tar.xz")],
)
def test_every_container_gives_the_same_rows_in_order_of_path(write, name, outcomes, pack):
    source = write(name, reversed(FILES.items()))
    assert outcomes(source) == list((FILES | REJECTED).items())
    assert pack(source) == pack(write_folder("reference", FILES.items()))


def test_identity_comes_from_the_source_the_path_and_the_bytes(pack, read):
    first, second = read(pack({"a.svg": b"one", "b.txt": b"two"}))
    [edited], [elsewhere] = read(pack({"a.svg": b"three"})), read(pack({"a.svg": b"one"}, name="other"))
    assert first["id"] == edited["id"] == hashlib.sha256(b'["icons", "a.svg", 0]').hexdigest()[:16] != elsewhere["id"]
    assert [first["sha256"], second["sha256"]] == [hashlib.sha256(data).hexdigest() for data in (b"one", b"two")]
    assert (second["stage"], second["licence"]) == ("ingest", "MIT")


@pytest.mark.filterwarnings("ignore:Duplicate name")
@pytest.mark.parametrize(("write", "suffix"), [(write_zip, "zip"), (write_tar, "tar")])
def test_members_with_one_name_each_get_a_row_whatever_their_order(write, suffix, outcomes, pack):
    members = [("a.svg", b"1"), ("a.svg", b"2"), ("a.svg", b"1")]
    assert sorted(outcomes(write(f"x.{suffix}", members))) == sorted(members)
    assert pack(f"x.{suffix}") == pack(write(f"y.{suffix}", sorted(members)))


def test_names_that_are_not_utf8_stay_distinct(outcomes):
    files = [(os.fsdecode(name), b"x") for name in (b"caf\xe8.svg", b"caf\xe9.svg")]
    expected = [("caf\\xe8.svg", b"x"), ("caf\\xe9.svg", b"x")]
    assert outcomes(write_folder("icons", files)) == outcomes(write_tar("icons.tar", files)) == expected


@pytest.mark.parametrize(("stored", "name"), [("aé".encode(), "aé"), (b"ab\x82", "abé"), (b"a\\b", "a/b")])
def test_zip_names_without_the_utf8_flag(stored, name, outcomes):
    archive = write_zip("icons.zip", [("???.svg", b"x")])
    archive.write_bytes(archive.read_bytes().replace(b"???", stored))
    assert outcomes(archive) == [(f"{name}.svg", b"x")]


def test_a_folder_follows_links_to_files_only_and_skips_version_control(outcomes):
    folder = write_folder("icons", [("a.svg", b"a"), (".git/HEAD", b"")])
    for name, target in {"b.svg": "a.svg", "gone.svg": "nothing", "loop": ".", "self.svg": "self.svg"}.items():
        (folder / name).symlink_to(target)
    os.mkfifo(folder / "pipe.svg")
    unreadable = [(name, "unreadable") for name in ("gone.svg", "loop", "pipe.svg", "self.svg")]
    assert outcomes(folder) == [("a.svg", b"a"), ("b.svg", b"a"), *unreadable]


def test_links_inside_archives_are_never_followed(outcomes):
    Path("outside.svg").write_bytes(b"outside")
    member = zipfile.ZipInfo("link.svg")
    member.external_attr = stat.S_IFLNK << 16
    Path("link.svg").symlink_to("outside.svg")
    with tarfile.open("icons.tar", "w") as archive:
        archive.add("link.svg")
    expected = [("link.svg", "unreadable")]
    assert outcomes(write_zip("icons.zip", [(member, b"outside.svg")])) == outcomes("icons.tar") == expected


def test_a_damaged_zip_member_costs_one_row(outcomes):
    archive = write_zip("icons.zip", [("a.svg", b"sound"), ("b.svg", b"fragile")])
    archive.write_bytes(archive.read_bytes().replace(b"fragile", b"fragilE"))
    assert outcomes(archive) == [("a.svg", b"sound"), ("b.svg", "unreadable")]


def test_archives_and_tables_inside_a_folder_are_opened(outcomes):
    folder = write_folder("icons", [("broken.zip", b"no"), ("rows.jsonl", b'{"svg": "x"}'), ("meta.jsonl", b"[]")])
    write_zip(folder / "set.zip", [("a.svg", b"a")])
    assert dict(outcomes(folder)) == {
        "broken.zip": "unreadable",
        "meta.jsonl/row-1": "unreadable",
        "rows.jsonl/row-1": b"x",
        "set.zip/a.svg": b"a",
    }


def test_a_single_file_is_a_source(outcomes):
    assert outcomes(write_folder("icons", [("a.svg", b"a")]) / "a.svg") == [("a.svg", b"a")]


@pytest.mark.parametrize(
    ("write", "name", "length"),
    [(write_zip, "a.zip", 200), (write_tar, "a.tar.gz", -6)]
    + [(write_tar, "a.tar", length) for length in (0, 520, 1024, 1100)],
)
def test_a_half_copied_archive_stops_the_build(write, name, length, pack):
    archive = write(name, [(f"{number}.svg", b"x" * 100) for number in range(5)])
    archive.write_bytes(archive.read_bytes()[:length])
    with pytest.raises(BuildError, match=f"source icons: {name} cannot be read"):
        pack(archive)


def test_a_missing_or_unknown_source_is_named(pack):
    with pytest.raises(BuildError, match="source icons: nowhere does not exist"):
        pack("nowhere")
    Path("icons.rar").touch()
    with pytest.raises(BuildError, match=r"icons\.rar is not a folder, and its name ends in none of \.zip"):
        pack("icons.rar")
