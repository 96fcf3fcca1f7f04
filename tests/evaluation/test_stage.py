import json

import pyarrow.parquet as pq
import pytest
from PIL import Image
from projects import BOX, Project, folder_of

STAR = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 99 99"><path d="M9 9L{} 30L80 90L40 {}L5 70z"/></svg>'
WORDS = (
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 99 99"><circle r="40"/><text x="50" y="70">Hi</text></svg>'
)


def test_dvc_scores_the_test_split_a_benchmark_and_a_folder_of_images(tmp_path):
    stars = folder_of(tmp_path / "stars", {f"{n}.svg": STAR.format(40 + n, 30 + n * 7 % 30) for n in range(50)})
    held, pictures = folder_of(tmp_path / "held", {"notes.txt": "?"}), folder_of(tmp_path / "pictures", {})
    folder_of(held / "plain", {f"{n}.svg": BOX.format(20 + n, "red") for n in range(12)})
    folder_of(held / "awkward", {"words.svg": WORDS, "cut.svg": "<svg"})
    Image.linear_gradient("L").point(lambda level: 255 * (level > 99)).save(pictures / "band.png")
    project = Project(tmp_path / "project", stars, held)
    project.set("sources", held={"path": str(held), "licence": "MIT", "benchmark": True})
    project.set("train", steps=1, batch_size=1, layers=1)
    benchmarks = {"test": {}, "own": {"source": "held", "tiers": ["plain", "awkward"], "inputs": ["clean", "warped"]}}
    settings = {"systems": ["model", "vtracer", "round_trip"], "learned": False, "max_new_tokens": 2}
    project.set("evaluate", benchmarks=benchmarks, images={"drawn": str(pictures)}, **settings)
    project.repro()
    assert "starting Ray" in project.output.partition("Running stage 'evaluate'")[2]

    report = json.loads((project.folder / "reports/eval.json").read_text())
    assert report["counts"]["own"] == {"rows": 14, "seen": 0, "sampled": 14, "skipped": {"clean": 1, "warped": 1}}
    assert report["model"] == report["benchmarks"]["test"]["clean"]["model"]
    assert report["model"]["overall"]["rows"] == report["test_rows"] == report["scored_rows"] > 0
    assert f'"ssim": {report["model"]["overall"]["ssim"]}' in (project.folder / "reports/model-card.md").read_text()
    tiers = report["benchmarks"]["own"]["warped"]["round_trip"]["tiers"]
    assert (tiers["plain"]["rows"], tiers["plain"]["failed"], tiers["awkward"]["failures"]) == (12, 0, {"text": 1})
    assert list(report["benchmarks"]["drawn"]["real"]) == ["model", "vtracer"]

    rows = pq.read_table(project.folder / "data/evaluation/scores.parquet").to_pylist()
    assert len(rows) == 3 * (report["scored_rows"] + 2 * 13) + 2
    own = [row for row in rows if (row["benchmark"], row["input"], row["system"]) == ("own", "warped", "vtracer")]
    mean = report["benchmarks"]["own"]["warped"]["vtracer"]["overall"]["ssim"]
    assert sum(row["ssim"] for row in own) / 13 == pytest.approx(mean, abs=1e-5)
    assert {row["id"] for row in own} < {row["id"] for row in project.ledger().values()}

    Image.new("RGB", (30, 20), "teal").save(pictures / "flat.webp")
    assert project.repro("evaluate") == ["images@drawn", "evaluate"]
    cases = pq.read_table(project.folder / "data/evaluation/cases.parquet").to_pylist()
    assert [case["path"] for case in cases if case["benchmark"] == "drawn"] == ["band.png", "flat.webp"]
