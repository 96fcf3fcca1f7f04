"""One project with awkward names and files, built by the real DVC. Its scores are made up, with known answers."""

import base64
import io
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import zipfile
from collections import Counter
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from browser import CHROMIUM, browser
from click.testing import CliRunner
from lxml import html
from manual import ROOT, load_benchmark
from PIL import Image
from projects import Project

from vectorark.cli import main
from vectorark.lineage.builds import PAGE
from vectorark.report import album, studio
from vectorark.report.page import report_text
from vectorark.tables import bucket
from vectorark.tables.code import code_of
from vectorark.tables.listing import Listed, write_listing
from vectorark.tables.store import file_digest

MARKUP = '"><img src=x onerror="window.ran=1">'
KEPT, BROKEN = f"{MARKUP}.svg", "</bdi><script>window.ran=1</script>{{7*7}}\u202e.svg"
RED, GREEN, BLUE, PINK, CYAN = (255, 0, 0), (0, 160, 0), (0, 0, 255), (255, 0, 255), (0, 255, 255)
SQUARE, KITE = "M9 9H90V90H9z", "M50 5L90 40L50 95L10 40z"
SPIKES = "M0 0" + "".join(f"L{3 * step + 3} {step * 37 % 20 + 5}" for step in range(30)) + "V99H0z"


def svg(path, colour, more=""):
    shape = f'<path d="{path}" fill="rgb{colour}"/>'
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 99 99" onload="window.ran=1">{shape}{more}</svg>'


@pytest.fixture(scope="module")
def server():
    """What the files link to. Nothing may ever connect."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        yield listener


@pytest.fixture(scope="module")
def built(tmp_path_factory, server):
    top, url = tmp_path_factory.mktemp("report"), "http://{}:{}/".format(*server.getsockname())
    uses = "".join(f'<g id="a{level + 1}">' + f'<use href="#a{level}"/>' * 9 + "</g>" for level in range(12))
    files = {
        KEPT: svg(SQUARE, RED, "<script>window.ran=1</script>"),
        BROKEN: f'<svg></code><iframe src="{url}">',
        "kite.svg": svg(KITE, GREEN),
        "linked.svg": svg(SQUARE, BLUE, f'<image href="{url}a.png" width="9" height="9"/>'),
        "bomb.svg": svg(SQUARE, RED, f'<path id="a0" d="{KITE}"/>{uses}'),
        "long.svg": svg(SPIKES, CYAN),
        "notes.txt": "?",
    }
    with zipfile.ZipFile(top / "icons.zip", "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    (top / "more.jsonl").write_text(json.dumps({"id": "twin", "svg": svg(KITE, PINK), "terms": "<b>MIT"}))
    project = Project(top / "project", top / "icons.zip", top / "more.jsonl")
    icons = {"path": str(top / "icons.zip"), "licence": "CC0-1.0", "credit": f"<style>@import '{url}'</style>"}
    more = {"path": str(top / "more.jsonl"), "licence": "unknown", "licence_column": "terms"}
    project.set("sources", icons=icons, more=more)
    project.set("curate", max_tokens=150)
    project.repro("render")
    return project


@pytest.fixture
def project(built, tmp_path, monkeypatch):
    """A copy, as the working folder."""
    monkeypatch.chdir(shutil.copytree(built.folder, tmp_path / "project", symlinks=True))
    monkeypatch.delenv("VECTORARK_STORE", raising=False)
    return built


@pytest.fixture
def undrawn(monkeypatch):
    monkeypatch.setattr(studio.Supervisor, "run", lambda self, call, jobs: [(b"",)] * len(jobs))


def parsed(text=None):
    return html.fromstring(text or PAGE.read_text("utf-8"))


def words(element):
    return " ".join(" ".join(element.itertext()).split())


def colours(element):
    """Those of our drawings' colours that lie at the centre of each picture in it, or None."""
    files = (base64.b64decode(source.partition(",")[2]) for source in element.xpath(".//img/@src"))
    images = [Image.open(io.BytesIO(file)).convert("RGB") for file in files]
    centres = [np.array(image.getpixel((image.width // 2,) * 2)) for image in images]
    known = RED, GREEN, BLUE, PINK, CYAN
    return [next((colour for colour in known if abs(centre - colour).max() < 12), None) for centre in centres]


def train_and_score(project, digest=None):
    """Each drawing gets a green result. Only `long.svg` fails, though its blank page has the best SSIM."""
    digest = digest or json.loads(Path("reports/build.json").read_text())["digest"]
    for folder in "models/vectorizer", "reports/train/plots/metrics", "data/evaluation":
        Path(folder).mkdir(parents=True, exist_ok=True)
    Path("models/vectorizer/vectorark.json").write_text(json.dumps({"format_version": 1, "data_digest": digest}))
    Path("reports/train/plots/metrics/loss.tsv").write_text("step\tloss\n0\t4\n5\tnan\n10\t1\n")
    group = {"rows": 3, "failed": 1, "ssim": 0.75, "lpips": None, "intervals": {"ssim": [0.5, 0.875]}}
    systems = {"model": {"overall": group, "tiers": {MARKUP: group | {"ssim": 0.25}, "b": group, "c": {"rows": 0}}}}
    summary = {"data_digest": digest, "protocol": "ours", "samples": 2, "benchmarks": {MARKUP: {"clean": systems}}}
    Path("reports/eval.json").write_text(json.dumps(summary))
    cases, scores = [], []
    for path, colour, ssim in (KEPT, RED, 0.5), ("linked.svg", BLUE, 0.9), ("long.svg", CYAN, 0.95):
        Image.new("RGB", (64, 64), colour).save(file := io.BytesIO(), "PNG")
        row = project.ledger()["icons", path] | {"benchmark": MARKUP, "input": "clean", "tier": MARKUP}
        outcome = {"failure": None, "segments": 10, "svg": svg(SQUARE, GREEN, "<script>window.ran=1</script>")}
        outcome = dict.fromkeys(outcome) | {"failure": "cut-off"} if colour == CYAN else outcome
        cases.append(row | {"reference": file.getvalue()})
        scores.append(row | outcome | {"system": "model", "ssim": ssim})
    pq.write_table(pa.Table.from_pylist(cases), "data/evaluation/cases.parquet")
    pq.write_table(pa.Table.from_pylist(scores), "data/evaluation/scores.parquet")


def test_a_data_build_writes_the_funnel_the_reasons_and_the_rows(project):
    page = parsed()
    assert [words(step) for step in page.find_class("funnel")[0]] == [
        "inputs 8",
        "ingest 7 −1 not-svg",
        "normalise 4 −1 bitmap −1 malformed-xml −1 too-complex",
        "polygonise 4",
        "curate 2 −1 duplicate −1 too-many-tokens",
        "render 2",
    ]
    reasons = {card.findtext(".//code"): card for card in page.find_class("reason")}
    pictured = {reason: colours(card) for reason, card in reasons.items() if colours(card)}
    assert pictured == {"bitmap": [BLUE], "duplicate": [PINK, GREEN], "too-many-tokens": [CYAN]}
    assert "<svg></code><iframe" in words(reasons["malformed-xml"])
    assert {tuple(colours(row)) for row in page.find_class("triple")} == {(RED, None, None), (GREEN, None, None)}
    assert "CC0-1.0 7 2 28.6% <b>MIT 1 0 0%" in words(page.get_element_by_id("sources"))
    shards = (pa.ipc.open_stream(str(file)).read_all() for file in Path("data/curated").glob("*.arrow"))
    tokens = max(row["tokens"] for shard in shards for row in shard.to_pylist() if not row["reason"])
    assert f"Longest {tokens} – –" in words(page.get_element_by_id("tiers"))
    assert "Nothing has been scored yet" in words(page.get_element_by_id("scores"))


def test_the_command_writes_the_stages_bytes_from_any_folder(project):
    os.chdir("stages")
    assert CliRunner().invoke(main, ["report", "--out", "again.html"]).exit_code == 0
    assert Path("again.html").read_bytes() == (project.folder / PAGE).read_bytes()


def test_it_needs_no_torch_and_its_code_is_no_part_of_the_rows():
    assert not {"torch", "transformers", "ray"} & code_of(ROOT / "stages/report.py").tools.keys()
    assert not [name for name in code_of(ROOT / "stages/render.py").library if name.startswith("report/")]


@pytest.fixture(scope="module")
def scored(built, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(shutil.copytree(built.folder, tmp_path_factory.mktemp("scored") / "project", symlinks=True))
        train_and_score(built)
        PAGE.write_text(report_text(), "utf-8")
        return PAGE.resolve()


def test_curves_tables_and_the_best_and_worst(scored):
    page = parsed(scored.read_text("utf-8"))
    assert page.find(".//polyline").get("points").split() == ["0", "0", "100", "75"]
    cells = "Model 3 33.3% {} 0.5000–0.8750".format
    expected = f"Fidelity Rows Failed SSIM ↑ Overall {cells('0.7500')} {MARKUP} {cells('0.2500')} b {cells('0.7500')}"
    assert words(page.find_class("scores")[0]) == expected
    best, worst = page.find_class("results")
    assert (colours(best), colours(worst)) == ([BLUE, GREEN, RED, GREEN], [CYAN])
    assert "Failed: cut-off" in words(worst)
    assert page.find_class("mean")[0].get("d") == "M0 60h.01"  # 10 segments on 10 to 100; 0.7 on 0.5 to 1


@pytest.mark.skipif(not CHROMIUM, reason="Chromium is not on PATH")
def test_in_chromium_names_are_text_nothing_runs_or_is_fetched_and_the_pictures_decode(scored, server, tmp_path):
    with browser(tmp_path) as tab:
        tab.call("Emulation.setDeviceMetricsOverride", width=360, height=740, deviceScaleFactor=1, mobile=False)
        for scheme, without_policy in ("light", True), ("dark", False):  # escaping alone must be enough
            tab.call("Page.setBypassCSP", enabled=without_policy)
            tab.call("Emulation.setEmulatedMedia", features=[{"name": "prefers-color-scheme", "value": scheme}])
            tab.open(scored)
            text = tab.ask("document.body.innerText")
            assert all(name in text for name in (KEPT, BROKEN.replace("\u202e", "\\u202e"), "<style>@import"))
            assert tab.ask("window.ran") is None
            assert tab.ask("document.querySelectorAll('script, iframe, [onerror], [onload]').length") == 0
            widths = tab.ask("Promise.all([...document.images].map(one => one.decode().then(() => one.naturalWidth)))")
            assert Counter(widths) == {album.SMALL: 9, album.LARGE: 6}
            urls = [request["request"]["url"] for request in tab.seen("Network.requestWillBeSent")]
            assert [url for url in urls if not url.startswith("data:")] == [scored.as_uri()]
            assert tab.seen("Log.entryAdded") == []
            assert tab.ask("document.documentElement.scrollWidth") <= 360
            red = int(re.findall(r"\d+", tab.ask("getComputedStyle(document.body).backgroundColor"))[0])
            assert red > 200 if scheme == "light" else 0 < red < 50
        tab.ask("document.body.append(Object.assign(document.createElement('script'), {text: 'window.ran = 1'}))")
        assert tab.ask("window.ran") is None
    with pytest.raises(BlockingIOError):
        server.accept()


@pytest.mark.usefixtures("undrawn")
def test_older_or_damaged_curves_and_scores_are_not_shown(project):
    def notices():
        page = parsed(report_text())
        assert not page.find_class("scores")
        return [words(notice) for notice in page.find_class("stale")], page.find(".//polyline") is not None

    train_and_score(project, "0" * 64)
    [curves, scores], is_plotted = notices()
    assert ("trained on another dataset" in curves, "of another dataset" in scores, is_plotted) == (True, True, False)

    train_and_score(project)
    with Path("dvc.lock").open("a") as lock:
        lock.write("  train: {outs: [{path: models/vectorizer, md5: new}]}\n")
        lock.write("  evaluate: {deps: [{path: models/vectorizer, md5: old}]}\n")
    [scores], is_plotted = notices()
    assert ("older than the checkpoint" in scores, is_plotted) == (True, True)

    Path("reports/eval.json").write_text("<<<<<<< HEAD")
    assert "cannot be read" in notices()[0][0]


def test_a_takedown_leaves_no_picture_even_before_the_next_build(project):
    train_and_score(project)
    done = CliRunner().invoke(main, ["takedown", "kite.svg", "linked.svg"])
    assert f"wrote {PAGE}" in done.output
    page = parsed()
    assert set(colours(page.get_element_by_id("rejections"))) == {CYAN}
    assert set(colours(page.get_element_by_id("rows"))) == {RED, None}
    assert colours(page.get_element_by_id("scores")) == [RED, GREEN, CYAN]
    assert words(page).count("taken down") == 3


def test_a_later_copy_that_curate_never_compared_is_not_pictured(project):
    Path("claim.svg").write_text(svg(SPIKES, PINK))
    Path("reports/index.html").unlink()
    assert CliRunner().invoke(main, ["takedown", "claim.svg"]).exit_code == 0
    lines = Path("takedowns.jsonl").read_text().splitlines(keepends=True)
    copy = project.ledger()["icons", "long.svg"]["sha256"]
    Path("takedowns.jsonl").write_text("".join(line for line in lines if copy not in line))
    assert CYAN not in colours(page := parsed(report_text()))
    assert GREEN in colours(page)


def test_the_child_is_started_before_the_libraries_that_read_the_build_are_loaded():
    script = "import sys, vectorark.report.page; sys.exit(' '.join({'numpy', 'jinja2'} & set(sys.modules)) or None)"
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_file_that_ends_the_renderer_costs_its_own_picture(monkeypatch):
    def paint(job):
        return os.abort() if b"<svg>fatal" in job else [b"picture"]

    monkeypatch.setattr(studio, "paint", paint)
    pictures = album.Album([])
    fatal, sound = (pictures.order("", "original", content, 16) for content in (b"<svg>fatal", b"<svg/>"))
    with studio.studio() as draw:
        pictures.fill(draw(pictures.jobs).result())
    assert (fatal.webp, fatal.excerpt, base64.b64decode(sound.webp)) == ("", "<svg>fatal", b"picture")


@pytest.mark.usefixtures("undrawn")
def test_a_large_ledger_is_counted_exactly_and_stays_small(project):
    load_benchmark("report_scale")["write_ledger"](Path("data/ledger"), 100_000, 1000)
    page, ledger = parsed(text := report_text()), pq.read_table("data/ledger").to_pydict()
    assert len(text) < 150_000
    reasons = {card.findtext(".//code"): card.find_class("big")[0].text.strip() for card in page.find_class("reason")}
    assert reasons == {reason: f"{rows:,}" for reason, rows in Counter(filter(None, ledger["reason"])).items()}
    for table, column in zip(page.get_element_by_id("sources").iter("table"), ("source", "licence"), strict=True):
        counts = sorted(Counter(ledger[column]).values(), reverse=True)
        assert len(counts) > 3000
        assert words(table[-1]).startswith(f"{len(counts) - 25:,} more {sum(counts[25:]):,} ")


def test_outputs_in_an_object_store_give_the_same_page(s3, project):
    for folder in {file.parent for file in Path("data").rglob("*") if file.suffix in (".arrow", ".parquet")}:
        listed = {}
        for file in [*folder.glob("*.arrow"), *folder.glob("*.parquet")]:
            listed[file.name] = Listed(f"{s3}/{file}", file_digest(file), 0)
            bucket.write(f"{s3}/{file}", file.read_bytes())
            file.unlink()
        write_listing(folder, listed)
    assert report_text() == PAGE.read_text("utf-8")
