"""benchmarks/quick.py, on a page of shell commands with known results. tests/test_docs.py checks the real page."""

import re
import subprocess
import sys

import pytest
from manual import ROOT

PAGE = """# Figures

| [Long](#long) | Takes an hour | slow |

## Running them

    mkdir BUILT && cat CORPORA/a.zip >> BUILT/data && echo made >> OUT/builds

## Broken

    echo oops >&2 && exit 3
    echo still run

## Two corpora

    cat CORPORA/{a,b}.zip BUILT/data
    mkdir PROJECT
    mkdir PROJECT

## Built again

    cat BUILT/data

## Long

    echo at last

## Lacking

    cat CORPORA/{a,c}.zip STOCK_BUILD
"""


@pytest.fixture
def quick(tmp_path):
    corpora = tmp_path / "it's $HOME"
    corpora.mkdir()
    (corpora / "a.zip").write_text("A")
    (corpora / "b.zip").write_text("B")

    def run(*words, page=PAGE):
        (tmp_path / "page.md").write_text(page)
        options = "--page", "page.md", "--out", "out", "--corpora", corpora.name
        command = [sys.executable, ROOT / "benchmarks/quick.py", *words, *options]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        lines = re.sub(r" in \d+ s|; the output .*", "", done.stdout + done.stderr).splitlines()
        return done.returncode, [" ".join(line.split()) for line in lines]

    return run


def test_it_goes_on_after_a_failure_and_says_what_it_skipped(quick, tmp_path):
    assert quick() == (
        1,
        [
            "broken FAILED",
            "two-corpora ran",
            "built-again ran",
            "long skipped as slow",
            "lacking skipped for lack of CORPORA/c.zip, STOCK_BUILD",
            "2 ran, 1 failed, 2 skipped",
        ],
    )
    logs = {file.stem: file.read_text() for file in (tmp_path / "out").iterdir()}
    assert "oops\n[exit status 3]\n\n$ echo still run\nstill run\n" in logs["broken"]
    assert ("ABA" in logs["two-corpora"], logs["builds"], "long" in logs) == (True, "made\n", False)


def test_named_sections_alone_are_run_even_if_slow(quick, tmp_path):
    assert quick("long") == (0, ["long ran", "1 ran, 0 failed, 0 skipped"])
    assert [file.name for file in (tmp_path / "out").iterdir()] == ["long.txt"]
    assert quick("lacking")[0] == 1
    status, lines = quick("lung")
    assert (status, "there is no section lung; choose from broken, two-corpora" in lines[-1]) == (2, True)


def test_a_failed_build_fails_the_sections_that_need_it(quick):
    status, lines = quick("built-again", "long", page=PAGE.replace("mkdir BUILT", "false"))
    assert (status, lines[0].partition(",")[0], lines[1]) == (1, "built-again FAILED", "long ran")
