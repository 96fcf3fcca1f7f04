"""pipelines/readable in a project made by `vectorark init`, on a recipe of two steps."""

import json
import runpy
import shlex
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest
import resvg_py
from dvc.repo import Repo
from projects import Project
from ruamel.yaml import YAML
from skimage.metrics import structural_similarity
from typefaces import family_in, letters, true_type

from vectorark.model.readable.params import Recipe, load_recipe
from vectorark.model.readable.pictures import Pictures
from vectorark.tables.errors import BuildError

HERE = "pipelines/readable"
OURS = [f"{HERE}/{folder}dvc.yaml" for folder in ("", "ablation/", "sweep/", "glyphs/")]
ROOT = Path(__file__).parents[3]
QUICK = {"fit": {"steps": 2, "batch_size": 2, "gpu": False}, "score": {"split": "test", "pictures": 2, "candidates": 2}}


def change(file, **values):
    YAML().dump(YAML(typ="safe").load(file) | values, file)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("readable") / "project")
    change(project.folder / HERE / "params.yaml", scenes={"train": 4, "validation": 0, "test": 3}, **QUICK)
    project.ran = project.repro(f"{HERE}/dvc.yaml")
    return project


@pytest.fixture
def repo(project, monkeypatch):
    monkeypatch.chdir(project.folder)
    monkeypatch.setenv("DVC_SITE_CACHE_DIR", project.environment["DVC_SITE_CACHE_DIR"])
    monkeypatch.delenv("VECTORARK_STORE", raising=False)
    return Repo


@pytest.fixture
def run(repo, monkeypatch):
    """Run the commands that DVC gives for a target, in this process, which has imported torch already."""

    def run(target):
        for stage in repo().stage.collect(target):
            monkeypatch.setattr(sys, "argv", shlex.split(stage.cmd)[2:])
            runpy.run_path(sys.argv[0], run_name="__main__")
            assert all(Path(out.fs_path).exists() for out in stage.outs)

    return run


def test_it_trains_both_models_and_scores_the_files_that_it_writes(project, repo):
    stages = {name.rpartition(":")[2] for name in project.ran}
    assert stages == {"locate", "check", "scenes", "pictures", "train@base", "train@full", "score"}
    assert repo().status([f"{HERE}/dvc.yaml"]) == {}
    report, inputs = json.loads(Path("reports/readable.json").read_text()), project.files("reports/readable/input")
    assert list(report) == ["base", "full"]
    for name, scores in report.items():
        assert scores.keys() >= {"ssim", "l1", "siou", "spi", "ess", "rq"}
        svgs, similarities = project.files(f"reports/readable/{name}"), []
        assert len(svgs) == len(inputs) == 2
        for file, png in inputs.items():
            drawn = resvg_py.svg_to_bytes(svgs[file.replace("png", "svg")].decode(), background="white")
            pair = (cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_COLOR) for data in (png, drawn))
            similarities.append(structural_similarity(*pair, channel_axis=2))
        assert scores["ssim"] == pytest.approx(np.mean(similarities), abs=0.002)


def test_the_models_differ_by_their_three_weights_alone(project):
    base, full = (json.loads(project.files("models/readable")[f"{name}/readable.json"]) for name in ("base", "full"))
    assert base | {"curve": 0} == full | {"curve": 0, "loss": full["loss"] | {"sc": 0, "ea": 0, "rr": 0}} != full


def test_a_stage_follows_the_code_that_it_uses(project):
    scenes, training = (project.files(".vectorark/readable")[name] for name in ("draw_scenes.json", "train_vae.json"))
    assert b"readable/rasterise.py" in training
    assert b"readable/scenes.py" in scenes
    assert b"torch" not in scenes


def test_no_output_can_fail_a_pull_of_the_main_pipeline(repo):
    assert {out.use_cache for stage in repo().index.stages if stage.relpath in OURS for out in stage.outs} == {False}


@pytest.mark.parametrize(("study", "trials"), [("ablation", 18), ("sweep", 7)])
def test_a_study_is_a_matrix_of_valid_recipes_and_a_table(repo, run, study, trials):
    stages = repo().stage.collect(f"{HERE}/{study}/dvc.yaml:trial")
    assert len({load_recipe(f"{HERE}/params.yaml", shlex.split(stage.cmd)[6:]) for stage in stages}) == trials
    changes = "loss.sc=0 fit.sizes=[16, 32]"
    change(Path(HERE, study, "params.yaml"), seeds=[3, 4], variants=[{"name": "one", "changes": changes}])
    assert {shlex.split(stage.cmd)[-1] for stage in repo().stage.collect(f"{HERE}/{study}/dvc.yaml:trial")} == {changes}
    run(f"{HERE}/{study}/dvc.yaml")
    values = [json.loads(file.read_text())["trial"]["ssim"] for file in Path("data/readable", study).iterdir()]
    means = json.loads(Path(f"reports/readable-{study}.json").read_text())
    assert means["one"]["ssim"] == pytest.approx(np.mean(values), abs=1e-6)
    row = f"| one | {np.mean(values):.3f} ± {np.std(values, ddof=1):.3f} |"
    assert row in Path(f"reports/readable-{study}.md").read_text()


def test_the_glyph_recipe_scores_an_unseen_family(run, tmp_path):
    for stem, split in ((100, "test"), (300, "train")):
        (tmp_path / f"{split}.ttf").write_bytes(true_type(letters(stem), family_in(split)))
    change(Path(HERE, "glyphs/params.yaml"), pictures=str(tmp_path), characters="L", **QUICK)
    run(f"{HERE}/glyphs/dvc.yaml")
    [file] = Path("reports/readable-glyphs/input").iterdir()
    assert 1 - cv2.imread(str(file)).mean() / 255 == pytest.approx((600 * 100 + 500 * 100) / 1000**2, abs=0.002)


def test_a_path_to_shapes_replaces_the_scenes(run, tmp_path):
    for stem, count in (("train.small", 3), ("val", 1), ("test", 2)):
        np.save(tmp_path / f"{stem}.input.npy", np.zeros((count, 30, 30, 3), np.uint8))
        for suffix, line in (("query", "(is red blue)"), ("query_str.txt", "is a red shape blue"), ("output", "true")):
            (tmp_path / f"{stem}.{suffix}").write_text(f"{line}\n" * count)
    change(Path(HERE, "params.yaml"), pictures=str(tmp_path))
    run(f"{HERE}/dvc.yaml:pictures")
    assert [len(Pictures("data/readable/pictures", split)) for split in ("train", "validation", "test")] == [3, 1, 2]


def test_the_shipped_parameters_are_the_defaults():
    assert load_recipe(ROOT / HERE / "params.yaml") == Recipe()


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ("fit.step=3", "fit.step: unknown key; did you mean steps"),
        ("fit.sizes=[30]", "fit.sizes.0: Input should be 16, 32, 64 or 128"),
        ("loss.sc=-1", "loss.sc: Input should be greater than or equal to 0"),
        ("steps=3", "must be SECTION.KEY=VALUE"),
        ("loss.sc=0 loss.ea 0", "must be SECTION.KEY=VALUE, not 'loss.ea'"),
        ("scenes.train=100", "would do nothing"),
        ("pictures.path=3", "cannot be changed"),
    ],
)
def test_a_bad_parameter_is_named(changed, message):
    with pytest.raises(BuildError, match=message):
        load_recipe(ROOT / HERE / "params.yaml", [changed])
