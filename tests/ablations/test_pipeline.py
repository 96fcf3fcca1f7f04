"""The project's own scripts, run in this process in the order that DVC plans, so that torch is imported once."""

import json
import runpy
import shlex
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest
from click.testing import CliRunner
from dvc.repo import Repo
from dvc.repo.reproduce import plan_repro
from projects import BOX, folder_of

from vectorark.ablations import checkpoints
from vectorark.ablations.table import write_table
from vectorark.ablations.variants import PARAMS, PIPELINE, PLAN, load_variants, write_plan
from vectorark.cli import main
from vectorark.model.record import read_record
from vectorark.pipeline.identity import placed_in
from vectorark.tables.dataset import dataset_digest
from vectorark.tables.errors import BuildError

SMALL = """
common:
  train: {steps: 2, batch_size: 1, layers: 1}
  evaluate:
    {benchmarks: {test: {inputs: [damaged]}}, systems: [model_best], samples: 1, max_new_tokens: 999, learned: false}
variants:
  baseline: {}
  more: {evaluate: {samples: 2}}
  other: {train: {target: commands}, render: {input: colour}}
"""


@pytest.fixture(autouse=True)
def project(tmp_path, monkeypatch):
    for name in "RAY_ADDRESS", "DVC_STAGE", "VECTORARK_STORE":
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("DVC_SITE_CACHE_DIR", str(tmp_path / "dvc"))
    splits = {20: "train", 50: "train", 80: "test"}
    files = {f"{n}.svg": placed_in(split, BOX.format(n, "red").encode()).decode() for n, split in splits.items()}
    source = folder_of(tmp_path / "icons", files)
    assert CliRunner().invoke(main, ["init", str(tmp_path / "project"), f"--source={source}"]).exit_code == 0
    monkeypatch.chdir(tmp_path / "project")


def planned(target):
    with Repo() as repo:
        return plan_repro(repo.index.graph, list(repo.stage.collect(target)))


def contents(stages):
    outputs = [Path(out.fs_path) for stage in stages for out in stage.outs]
    return {file: file.read_bytes() for out in outputs for file in (out, *out.rglob("*")) if file.is_file()}


def test_one_target_builds_the_data_then_trains_each_model_once_and_fills_one_table(monkeypatch):
    PARAMS.write_text(SMALL)
    trained, train = [], checkpoints.train_checkpoint
    monkeypatch.setattr(checkpoints, "train_checkpoint", lambda *a, **k: trained.append(a[3].name) or train(*a, **k))
    stages = planned(str(PIPELINE))
    data, own = ([stage for stage in stages if stage.relpath == file] for file in ("dvc.yaml", str(PIPELINE)))
    assert {stage.name for stage in data} == {stage.name for stage in planned("render")}
    assert not set(own) & set(planned("dvc.yaml"))

    def run(stages):
        for stage in stages:
            for command in [stage.cmd] if isinstance(stage.cmd, str) else stage.cmd:
                monkeypatch.setattr(sys, "argv", shlex.split(command)[2:])
                runpy.run_path(sys.argv[0], run_name="__main__")
            assert all(Path(out.fs_path).exists() for out in stage.outs)

    run(data)
    before = contents(data)
    run(own)
    assert contents(data) == before

    table = json.loads(Path("reports/ablations.json").read_text())["variants"]
    assert len(trained) == 2
    assert table["baseline"]["checkpoint"] == table["more"]["checkpoint"] != table["other"]["checkpoint"]
    assert json.loads(Path("data/ablations/more/eval.json").read_text())["samples"] == 2
    baseline, other = (read_record(Path("models/ablations", name)) for name in ("baseline", "other"))
    assert baseline["data_digest"] == dataset_digest("data/dataset") != other["data_digest"]
    assert (other["params"]["target"], other["view"]["input"]) == ("commands", "colour")
    assert not list(Path(".vectorark/ablations").rglob("*.arrow"))
    lines = Path("reports/ablations.md").read_text().splitlines()
    assert [line.split(" | ")[1] for line in lines[2:]] == ["baseline", "more", "other"]
    assert "`render.input: colour, train.target: commands` | 1 | 1 malformed |" in lines[-1]

    scores = Path("data/ablations/other/scores.parquet")
    pq.write_table(pq.read_table(scores).slice(1), scores)
    with pytest.raises(BuildError, match="other and baseline were scored on different rows"):
        write_table(load_variants(), Path("a.json"), Path("a.md"))


def test_each_shipped_variant_turns_one_switch():
    baseline, *others = (variant.settings.model_dump() for variant in load_variants())
    sections = "render", "train", "evaluate"
    changed = [
        [key for part in sections for key in own[part] if own[part][key] != baseline[part][key]] for own in others
    ]
    assert {key for (key,) in changed} == {"target", "input", "degradation", "tracer", "samples"}


def test_a_change_to_one_variants_decoding_changes_only_its_scoring():
    plans = []
    for text in SMALL, SMALL.replace("samples: 2", "samples: 3"):
        PARAMS.write_text(text)
        write_plan(load_variants())
        plans.append({(file, file.read_text()) for file in PLAN.rglob("*.json")})
    assert {file for file, _ in plans[0] ^ plans[1]} == {PLAN / "more/score.json"}


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("variants: {a: {render: {tracr: canny}}}", r"(?s)variant a of .*render.tracr: .*did you mean tracer"),
        ("variants: {a: {train: {target: pdf}}}", "(?s)variant a of .*train.target: .*not 'pdf'"),
        ("variants: {a: {train: {steps: 2027-01-01}}}", "(?s)variant a of .*train.steps"),
        ("{common: {train: {steps: 0}}, variants: {a: {}}}", "(?s)with common of .*train.steps"),
        ("{common: {evaluate: {images: {a: b}}}, variants: {a: {}}}", "no folders of images"),
        ("variants: {a: {curate: {max_tokens: 9}}}", "variants.a.curate: unknown key"),
        ("variants: {a: {evaluate: {max_rows: 9}}}", "sets evaluate.max_rows, but all are scored alike"),
        ("variants: {a b: {}}", "only letters"),
        ("variants: {a: {}, A: {}}", "only in case"),
        ("variants: {runs: {}}", "none may be `runs`"),
        ("variants: {}", "variants"),
    ],
)
def test_a_bad_variant_is_named(text, named):
    PARAMS.write_text(text)
    with pytest.raises(BuildError, match=named):
        load_variants()
