import pytest

from vectorark.pipeline.near import FINGERPRINT_BYTES
from vectorark.pipeline.takedowns import HEADER, Takedown, add_takedowns, read_takedowns
from vectorark.tables.errors import BuildError

LINE = '{"sha256": "' + "AB" * 32 + '"}'


@pytest.mark.parametrize("text", [LINE, f"\ufeff{HEADER}\r\n\r\n {LINE} \r\n", f"\ufeff{LINE}\n"])
def test_a_list_as_people_save_it(text, tmp_path):
    (tmp_path / "list").write_bytes(text.encode())
    assert [entry.sha256 for entry in read_takedowns(tmp_path / "list")] == ["ab" * 32]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (None, "is missing"),
        (f"{HEADER}\n<<<<<<< HEAD\n{LINE}".encode(), "line 2"),
        (LINE.replace("AB", "A", 1).encode(), "line 1"),
        (LINE.replace("}", ', "fingerprint": "00"}').encode(), "line 1"),
        (LINE.replace("}", ', "format": 1}').encode(), "line 1"),
        (b'"format"', "line 1"),
        (b'{"format": 2}', "a later release"),
    ],
)
def test_a_list_that_cannot_be_trusted_stops_the_build(data, message, tmp_path):
    if data:
        (tmp_path / "list").write_bytes(data)
    with pytest.raises(BuildError, match=message):
        read_takedowns(tmp_path / "list")


def test_adding_keeps_one_line_a_hash_and_loses_no_note_or_fingerprint(tmp_path):
    file, picture = tmp_path / "list", "07" * FINGERPRINT_BYTES
    file.touch()
    add_takedowns(
        [Takedown(sha256="b" * 64, note="first\nticket"), Takedown(sha256="a" * 64, fingerprint=picture)], file
    )
    add_takedowns([Takedown(sha256="a" * 64), Takedown(sha256="b" * 64, fingerprint=picture, note="second")], file)
    assert read_takedowns(file) == [
        Takedown(sha256="a" * 64, fingerprint=picture),
        Takedown(sha256="b" * 64, fingerprint=picture, note="first\nticket"),
    ]
