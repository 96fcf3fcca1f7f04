import io
import json
import sys

import cairosvg
import numpy as np
import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner
from PIL import Image
from skimage.metrics import structural_similarity

import vectorark
from vectorark.cli import main
from vectorark.metrics.protocols import PROTOCOLS
from vectorark.metrics.rasters import drawn


def svg(body):
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 8 8">{body}</svg>'


DISC, MOVED = svg('<circle cx="4" cy="4" r="3" fill="#c20"/>'), svg('<circle cx="4.3" cy="4" r="3" fill="#c24"/>')
QUARTER = svg('<rect width="4" height="4"/>')


@pytest.fixture
def folders(tmp_path):
    def write(references, predictions):
        for side, files in ("references", references), ("predictions", predictions):
            (tmp_path / side).mkdir()
            for name, text in files.items():
                (tmp_path / side / name).parent.mkdir(exist_ok=True)
                (tmp_path / side / name).write_text(text)
        return tmp_path / "references", tmp_path / "predictions"

    return write


def run(*arguments):
    return CliRunner().invoke(main, ["score", *map(str, arguments)])


def test_missing_and_broken_predictions_are_results(folders, tmp_path):
    references = {"easy/same.svg": DISC, "hard/cut.svg": QUARTER, "hard/absent.svg": QUARTER}
    both = folders(references, {"same.svg": DISC, "cut.svg": QUARTER[:-9]})
    result = run(*both, "--json", "--protocol", "svgenius", "--rows", tmp_path / "out/rows.parquet")
    assert result.exit_code == 0
    overall, tiers = (json.loads(result.stdout)[part] for part in ("overall", "tiers"))
    assert (overall["rows"], overall["failed"], overall["failures"]) == (3, 2, {"missing": 1, "unrenderable": 1})
    assert [tiers["easy"][name] for name in ("ssim", "mse", "lpips", "dino", "ess")] == [1, 0, 0, 1, 1]
    assert (tiers["hard"]["mse"], tiers["hard"]["ess"], tiers["medium"]["rows"]) == (0.25, None, 0)
    assert tiers["hard"]["lpips"] > 0.05 < 1 - tiers["hard"]["dino"]
    assert "hard/cut.svg: " in result.stderr
    rows = pq.read_table(tmp_path / "out/rows.parquet").to_pylist()
    assert [(row["name"], row["failure"], row["mse"]) for row in rows] == [
        ("easy/same.svg", None, 0),
        ("hard/absent.svg", "missing", 0.25),
        ("hard/cut.svg", "unrenderable", 0.25),
    ]


@pytest.mark.parametrize(
    ("protocol", "size", "window", "failed_mse"),
    [("starvector", 512, 11, 0.25), ("sarena", 448, 11, 0.75), ("omnisvg", 448, 7, None)],
)
def test_a_published_protocol_is_cairosvg_and_scikit_image(folders, protocol, size, window, failed_mse):
    found = vectorark.score(*folders({"a.svg": DISC, "lost/b.svg": QUARTER}, {"a.svg": MOVED}), protocol, learned=False)
    pngs = (
        cairosvg.svg2png(text, output_width=size, output_height=size, background_color="white")
        for text in (DISC, MOVED)
    )
    a, b = (np.array(Image.open(io.BytesIO(png)).convert("RGB")) / 255 for png in pngs)
    expected = structural_similarity(a, b, win_size=window, channel_axis=2, data_range=1), np.mean((a - b) ** 2)
    assert (found["tiers"]["easy"]["ssim"], found["tiers"]["easy"]["mse"]) == pytest.approx(expected, abs=1e-5)
    assert (found["tiers"]["lost"]["failed"], found["tiers"]["lost"]["mse"]) == (1, failed_mse)
    assert found["overall"]["lpips"] is None


def test_an_image_is_scored_against_its_vectorization(folders):
    references, predictions = folders({}, {})
    image = Image.new("RGBA", (224, 112))
    image.paste("navy", (20, 20, 120, 90))
    image.save(references / "a.png")
    (predictions / "a.svg").write_text(vectorark.vectorize(image))
    [_, tier, _] = run(references, predictions, "--no-learned").stdout.splitlines()
    assert tier.split()[:3] == ["untiered", "1", "0"]
    assert float(tier.split()[4]) < 3e-4


@pytest.mark.parametrize("protocol", ["ours", "svgenius"])
def test_no_renderer_reads_another_file(tmp_path, protocol):
    Image.new("RGB", (8, 8)).save(tmp_path / "black.png")
    (tmp_path / "other.svg").write_text(svg('<rect id="a" width="8" height="8"/>'))
    body = "".join(
        f'<image href="{link}" width="8" height="8"/>'
        for link in (tmp_path / "black.png", (tmp_path / "black.png").as_uri())
    )
    body += f'<use href="{(tmp_path / "other.svg").as_uri()}#a"/>'
    assert drawn(svg(body).encode(), PROTOCOLS[protocol]).min() == 255


def test_a_broken_reference_or_a_missing_extra_is_an_error(folders, monkeypatch):
    both = folders({"a.svg": "<svg"}, {"a.svg": DISC})
    result = run(*both, "--no-learned")
    assert (result.exit_code, "a.svg cannot be drawn" in result.stderr) == (1, True)
    monkeypatch.setitem(sys.modules, "torchmetrics", None)
    result = run(*both)
    assert (result.exit_code, "--no-learned" in result.stderr) == (1, True)
