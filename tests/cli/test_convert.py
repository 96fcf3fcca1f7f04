import gzip

import cv2
import pytest
from click.testing import CliRunner

import vectorark
from vectorark.cli import main

CIRCLE = '<svg viewBox="0 0 24 24"><circle cx="12" cy="12" r="9" fill="red"/></svg>'
SQUARE = '<svg viewBox="0 0 24 24"><rect width="9" height="9"/></svg>'


@pytest.fixture
def convert(tmp_path, monkeypatch):
    """Write the files, run the command, and give its result and what is in the output folder."""
    monkeypatch.chdir(tmp_path)

    def run(files, *arguments, out="out"):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        result = CliRunner().invoke(main, ["convert", *arguments, "--out", out])
        return result, {file.name: file.read_bytes() for file in (tmp_path / out).glob("*")}

    return run


def test_each_form(convert):
    drawing = vectorark.normalise(CIRCLE)
    text = "4,4,60 124,4,60 124,124,60 4,124,60"
    expected = {
        "normal": vectorark.to_svg(drawing),
        "polygons": f"{text}\n",
        "rounded": vectorark.from_polygons(text, drawing),
    }
    for form, content in expected.items():
        result, written = convert({"a.svg": CIRCLE}, "a.svg", "--to", form, out=form)
        assert result.exit_code == 0
        assert written == {"a.txt" if form == "polygons" else "a.svg": content.encode()}
    convert({}, "a.svg", "--to", "outline")
    outline = cv2.imread("out/a.png", cv2.IMREAD_UNCHANGED)
    assert cv2.boundingRect(255 - outline) == pytest.approx((13, 13, 422, 422), abs=2)


def test_a_bad_file_gets_one_line_and_the_others_finish(convert, tmp_path):
    (tmp_path / "none").mkdir()
    files = {
        "in/a.svg": "",
        "in/b.svg": "<svg>\n<g>",
        "in/c.SVGZ": gzip.compress(CIRCLE.encode()),
        "in/._c.svg": "x",
        "in/d.md": "x",
    }
    result, written = convert(files, "in", "gone.svg", "none", "--to", "normal")
    assert result.exit_code == 1
    assert list(written) == ["c.svg"]
    assert [line.split(": ")[:2] for line in result.stderr.splitlines()] == [
        ["none", "the folder has no .svg or .svgz file"],
        ["in/a.svg", "empty-file"],
        ["in/b.svg", "malformed-xml"],
        ["gone.svg", "unreadable"],
    ]


def test_inputs_with_one_stem_never_overwrite_each_other(convert):
    files = {"a/x.svg": CIRCLE, "b/X.svg": SQUARE, "c/x-2.svg": CIRCLE}
    result, written = convert(files, "a", "b", "c", "a/x.svg", "--to", "polygons")
    assert sorted(written) == ["X-3.txt", "x-2.txt", "x.txt"]
    assert written["X-3.txt"] == b"4,4,-1 124,4,-1 124,124,-1 4,124,-1\n"
    assert result.stdout == "b/X.svg -> out/X-3.txt\n"


def test_an_input_is_never_overwritten(convert):
    result, written = convert({"in/a.svg": CIRCLE}, "in", "--to", "rounded", out="in")
    assert result.exit_code == 1
    assert "would be overwritten" in result.stderr
    assert written == {"a.svg": CIRCLE.encode()}


def test_a_second_run_does_not_read_its_own_output(convert):
    convert({"a.svg": CIRCLE}, ".", "--to", "normal")
    assert list(convert({}, ".", "--to", "normal")[1]) == ["a.svg"]


def test_many_files_in_parallel_each_get_their_own_result(convert):
    files = {f"in/{n}.svg": CIRCLE.replace("red", f"#0000{n:02x}") for n in range(150)}
    _, written = convert(files, "in", "--to", "normal")
    assert all(f"#0000{n:02x}".encode() in written[f"{n}.svg"] for n in range(150))
