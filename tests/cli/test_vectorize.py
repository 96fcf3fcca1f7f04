import os
import signal
import subprocess
import sys

import numpy as np
import psutil
import pytest
from click.testing import CliRunner
from lxml import etree
from PIL import Image

import vectorark
from vectorark.cli import main
from vectorark.metrics import dino
from vectorark.model import extra
from vectorark.svg.reference import render_page
from vectorark.tables.errors import BuildError

SVG = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 96 64">
<circle cx="30" cy="32" r="20" fill="red"/><rect x="60" y="12" width="24" height="40" fill="blue"/></svg>"""


def drawn(svg):
    return render_page(svg, (0, 0, 384, 256), 384, 256)


@pytest.fixture
def icon(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").mkdir()
    Image.frombytes("RGBa", (384, 256), drawn(SVG).tobytes()).convert("RGBA").save("in/a.png")
    return tmp_path / "in/a.png"


def run(*arguments):
    return CliRunner().invoke(main, ["vectorize", *arguments, "--out", "out"])


def test_the_api_gives_shapes_that_overlay_the_image(icon):
    svg = vectorark.vectorize(icon)
    root = etree.fromstring(svg)
    assert root.attrib == {"width": "384", "height": "256", "viewBox": "0 0 384 256"}
    assert sorted(etree.QName(shape).localname for shape in root.iterchildren("{*}*")) == ["circle", "rect"]
    assert np.abs(drawn(svg).astype(int) - drawn(SVG)).mean() < 1
    assert {
        vectorark.vectorize(form) for form in (icon.read_bytes(), Image.open(icon), np.array(Image.open(icon)))
    } == {svg}


def test_a_folder_with_bad_files_and_one_stem_twice(icon, tmp_path):
    Image.open(icon).save("in/a.webp", lossless=True)
    (tmp_path / "in/cut.PNG").write_bytes(icon.read_bytes()[:200])
    (tmp_path / "in/phone.heic").write_bytes(b"\0\0\0\x18ftypheic")
    (tmp_path / "in/notes.txt").touch()
    result = run("in", "gone.png")
    assert result.exit_code == 1
    assert result.stdout == "in/a.webp -> out/a-2.svg\n"
    assert [line.split(": ")[:2] for line in result.stderr.splitlines()] == [
        ["in/cut.PNG", "unreadable"],
        ["in/phone.heic", "not-image"],
        ["gone.png", "unreadable"],
    ]
    svg = vectorark.vectorize(icon)
    assert {file.name: file.read_text() for file in (tmp_path / "out").iterdir()} == {"a.svg": svg, "a-2.svg": svg}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--model-only"], "--model-only needs --model"),
        (["--choose", "dino"], "--choose needs --model"),
        (["--samples", "8"], "--samples needs --model"),
        (["--model", "in", "--samples", "0"], "not in the range"),
        (["--model", "gone"], "does not exist"),
        (["--model", "in"], "holds no finished checkpoint"),
        (["--model", "."], "is damaged"),
    ],
)
def test_a_mistake_in_the_options_is_one_error_before_any_work(icon, tmp_path, options, words):
    (tmp_path / "vectorark.json").write_text("{")
    result = run("in", *options)
    assert result.exit_code != 0
    assert words in result.stderr.splitlines()[-1]
    assert not (tmp_path / "out").exists()


def test_a_model_without_torch_says_what_to_install(icon, monkeypatch):
    monkeypatch.setattr(extra, "find_spec", lambda name: None)
    assert "--model needs torch and transformers: install the `train` extra" in run("in", "--model", "in").stderr


def test_nothing_heavy_is_imported_without_a_model(icon):
    command = [sys.executable, "-c", "from vectorark.cli import main; main()", "vectorize", "in", "--out", "out"]
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}  # the worker inherits it
    log = subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "vectorark.tracing.trace" in imported
    assert not imported & {"torch", "transformers", "ray", "datasets"}


def test_the_winner_is_named_when_there_is_a_model(icon, tmp_path):
    from vectorark.model.params import TrainParams
    from vectorark.model.tiny import build_tiny

    (tmp_path / "model").mkdir()
    build_tiny(TrainParams(layers=1)).save(tmp_path / "model", {"longest_target": 40})
    result = run("in", "--model", "model", "--samples", "2")
    assert (result.exit_code, result.stdout) == (0, "in/a.png -> out/a.svg: model-free\n")
    assert "model-free -->" in (tmp_path / "out/a.svg").read_text()


def test_the_papers_rule_stops_if_dino_cannot_be_had(icon, tmp_path):
    from vectorark.model.params import TrainParams
    from vectorark.model.tiny import build_tiny

    build_tiny(TrainParams(layers=1)).save(tmp_path / "model", {"longest_target": 40})
    (tmp_path / "facebook/dinov2-base").mkdir(parents=True)  # a folder of that name stands before the hub
    dino._load.cache_clear()  # another test may have loaded it
    with pytest.raises(BuildError, match="facebook/dinov2-base cannot be loaded"):
        vectorark.vectorize(icon, "model", samples=1, choose="dino")


def test_an_interrupt_does_not_wait_for_the_file_in_hand(tmp_path):
    os.mkfifo(tmp_path / "endless.png")
    start = "import signal; signal.signal(2, signal.default_int_handler); from vectorark.cli import main; main()"
    command = psutil.Popen([sys.executable, "-c", start, "vectorize", "endless.png", "--out", "out"], cwd=tmp_path)
    with (tmp_path / "endless.png").open("wb"):  # returns once the worker is reading
        (worker,) = command.children()
        command.send_signal(signal.SIGINT)
        assert command.wait(60) == 1
    assert not worker.is_running()
