import shutil

import numpy as np
import pytest

from vectorark.model.readable.shapes_data import read_shapes
from vectorark.tables.errors import BuildError


@pytest.fixture
def folder(tmp_path):
    (folder := tmp_path / "shapes").mkdir()
    bgr = np.zeros((1, 30, 30, 3), np.uint8)
    bgr[0, 1:9, 21:29] = 0, 0, 100  # half covered
    bgr[0, 4:6, 24:26] = 0, 0, 200
    bgr[0, 21:29, 1:9] = 200, 20, 0
    np.save(folder / "val.input.npy", bgr)
    (folder / "val.query").write_text("(is red (above (right_of blue)))\n")
    (folder / "val.query_str.txt").write_text("is a red shape above right of a blue shape\n")
    (folder / "val.output").write_text("true\n")
    return folder


@pytest.mark.parametrize("zipped", [False, True])
def test_pictures_come_as_rgb_on_white(folder, zipped):
    path = shutil.make_archive(folder, "zip", folder.parent, folder.name) if zipped else folder
    [(image, question, answer, query)] = read_shapes(path, "validation")
    assert (question[:8], answer, query) == ("is a red", True, ("is", "red", ("above", ("right_of", "blue"))))
    assert (image.shape, image.dtype) == ((128, 128, 3), np.uint8)
    assert image[64, 64].tolist() == [255, 255, 255]
    assert image[106, 21].tolist() == [0, 20, 200]
    assert image[10, 95] == pytest.approx([228, 128, 128], abs=2)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda folder: np.save(folder / "val.input.npy", np.array([print])), "are object of shape"),
        (lambda folder: (folder / "val.input.npy").write_text("no"), "cannot read SHAPES"),
        (lambda folder: (folder / "val.input.npy").unlink(), "has no val.input.npy"),
        (lambda folder: (folder / "val.query").unlink(), "val.query is missing"),
        (lambda folder: (folder / "val.query").write_text("(is red"), "not one query"),
        (lambda folder: (folder / "val.output").write_text("true\nfalse"), "1 questions, 2 answers"),
        (lambda folder: (folder / "val.output").write_text("maybe"), "neither true nor false"),
        (shutil.rmtree, "No such file"),
    ],
)
def test_bad_files_are_named(folder, damage, message):
    damage(folder)
    with pytest.raises(BuildError, match=message):
        read_shapes(folder, "val")
