import json
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from vectorark.model.readable.checkpoint import save
from vectorark.model.readable.network import ReadableVae
from vectorark.model.readable.params import ModelParams
from vectorark.settings import load_params
from vectorark.tables.errors import BuildError
from vectorark.understanding import tally
from vectorark.understanding.params import KEY_VARIABLE, StudyParams
from vectorark.understanding.study import run_study, table_of


@pytest.fixture
def params(tmp_path, server):
    """Three red squares and a blue one, each asked whether it is red."""
    bgr = np.zeros((4, 30, 30, 3), np.uint8)
    for row in range(4):
        bgr[row, 11:19, 2 : 6 + row] = (0, 0, 255) if row else (255, 0, 0)
    np.save(tmp_path / "test.input.npy", bgr)
    (tmp_path / "test.query").write_text("(is red red)\n" * 4)
    (tmp_path / "test.query_str.txt").write_text("is a red shape red\n" * 4)
    (tmp_path / "test.output").write_text("false\ntrue\ntrue\ntrue\n")
    save(ReadableVae(ModelParams(width=8)), tmp_path / "model")
    chat = {"model": "m", "endpoint": server.url, "retries": 0}
    writers = "vtracer_flat", "vtracer", "readable"
    return StudyParams(shapes=str(tmp_path), checkpoint=str(tmp_path / "model"), writers=writers, chat=chat)


def respond(prompt):
    if len(prompt) > 1000 and "VTracer" in prompt:
        return 400, '{"error": {"code": "context_length_exceeded"}}', {}
    return "Yes." if "#FF0000" in prompt else "No." if "VTracer" in prompt else "Who knows?"


def test_an_interrupted_study_goes_on_and_counts_every_outcome(params, server, tmp_path, monkeypatch):
    monkeypatch.setenv(KEY_VARIABLE, "made-up-key")
    files = tmp_path / "report.json", tmp_path / "replies"
    server.respond = lambda prompt: respond(prompt) if len(server.seen) < 6 else (500, "", {})
    with pytest.raises(BuildError, match="answered 500"):
        run_study(params, *files)
    assert not files[0].exists()

    answered, server.respond = [body for _, _, body in server.seen[:2]], respond
    server.seen.clear()
    summary = run_study(params, *files)
    assert not [body for _, _, body in server.seen if body in answered]
    assert json.loads(files[0].read_text()) == summary
    assert (summary["questions"], summary["majority"]["answer"], summary["majority"]["accuracy"]) == (4, "yes", 0.75)
    chats = {"no_code": summary["no_code"]} | {name: result["chat"] for name, result in summary["writers"].items()}
    assert {
        name: [chat[key] for key in ("asked", "too_long", "unparsable", "accuracy")] for name, chat in chats.items()
    } == {
        "no_code": [4, 0, 4, 0],
        "vtracer_flat": [4, 0, 0, 1],
        "vtracer": [0, 4, 0, None],
        "readable": [4, 0, 4, 0],
    }
    assert summary["writers"]["vtracer"]["program"]["accuracy"] == 1
    assert "vtracer       chat -, 0 asked, 4 too long" in "\n".join(table_of(summary))
    assert len(list((tmp_path / "report").glob("*/*.svg"))) == 12
    assert not [file for file in tmp_path.rglob("*") if file.is_file() and b"made-up-key" in file.read_bytes()]


def test_the_shipped_parameters_are_the_defaults():
    shipped = load_params(StudyParams, Path(__file__).parents[2] / "pipelines/readable/understand/params.yaml")
    assert (shipped, shipped.chat.endpoint) == (StudyParams(), None)


@pytest.mark.parametrize(("correct", "asked"), [(0, 5), (37, 100), (9, 9)])
def test_intervals_are_wilsons(correct, asked):
    expected = stats.binomtest(correct, asked).proportion_ci(method="wilson")
    assert tally.accuracy(correct, asked)["interval"] == pytest.approx(list(expected), abs=1e-4)


def test_auc_is_mann_and_whitneys():
    true, false = [1, 3, 3, 7], [0, 3, 5]
    pairs = [(True, margin) for margin in true] + [(False, margin) for margin in false]
    answers = [tally.Answer("", 0, "", truth, 1, None, "yes", margin, True) for truth, margin in pairs]
    assert tally.of_chat(answers)["auc"] == pytest.approx(stats.mannwhitneyu(true, false).statistic / 12, abs=1e-4)
