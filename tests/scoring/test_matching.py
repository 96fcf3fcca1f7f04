import hashlib
import json

import pytest

from vectorark.scoring.listing import list_images
from vectorark.scoring.matching import match_folders


def matched(folder, references, predictions, inside="p"):
    for side, names in ("r", references), (inside, predictions):
        (folder / side).mkdir(parents=True)
        for name in names.split():
            (folder / side / name).parent.mkdir(exist_ok=True)
            (folder / side / name).touch()
    pairs = match_folders(folder / "r", folder / inside)
    return {pair.name: pair.prediction and pair.prediction.relative_to(folder / inside).as_posix() for pair in pairs}


@pytest.mark.parametrize(
    ("references", "predictions", "expected"),
    [
        (
            "easy/a.svg b.v2.svg ._b.svg b.png",
            "a.SVG x/b.v2.svg c.svg",
            {"easy/a.svg": "a.SVG", "b.v2.svg": "x/b.v2.svg"},
        ),
        ("easy/a.svg hard/a.svg", "hard/a.svg", {"easy/a.svg": None, "hard/a.svg": "hard/a.svg"}),
        ("a.svg", "a.svg old/a.svg", {"a.svg": "a.svg"}),
        ("a.png b.jpg", "a.svg b.png", {"a.png": "a.svg", "b.jpg": None}),
    ],
)
def test_files_meet_by_stem_and_then_by_folder(tmp_path, references, predictions, expected):
    assert matched(tmp_path, references, predictions) == expected


def test_images_are_listed_before_any_other_stage_has_run(tmp_path):
    (tmp_path / "a.PNG").touch()
    list_images(tmp_path, listing := tmp_path / ".vectorark/images/own.json")
    assert json.loads(listing.read_text()) == {"a.PNG": hashlib.sha256().hexdigest()}


def test_predictions_inside_the_references_folder_are_not_references(tmp_path):
    assert matched(tmp_path, "a.png", "a.svg", "r/out") == {"a.png": "a.svg"}


@pytest.mark.parametrize(
    ("references", "predictions", "message"),
    [
        ("easy/a.svg hard/a.svg", "a.svg", "several files are called a"),
        ("a.svg", "x/a.svg y/a.svg", "several files are called a"),
        ("a.png a.jpg", "a.svg", "several files are called a"),
        ("notes.txt", "a.svg", "holds no .svg"),
    ],
)
def test_a_doubt_is_named(tmp_path, references, predictions, message):
    with pytest.raises(ValueError, match=message):
        matched(tmp_path, references, predictions)
