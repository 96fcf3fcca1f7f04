import tracemalloc

import numpy as np
import pytest
from typefaces import family_in, letters, true_type

from vectorark.model.readable.glyphs import glyph_pictures
from vectorark.tables.errors import BuildError


def test_pictures_are_black_on_white_and_split_by_family(tmp_path, capsys):
    test = family_in("test")
    for stem, family in ((100, test), (200, f"{test} Bold Italic"), (300, family_in("train"))):
        (tmp_path / f"{stem}.ttf").write_bytes(true_type(letters(stem), family))
    (tmp_path / "cut.otf").write_bytes(b"OTTO")
    splits = glyph_pictures([tmp_path], "L Z", "test")
    for split, stems in (("test", [100, 200]), ("train", [300])):
        pictures = np.stack(list(splits[split]))
        assert (pictures.shape, pictures.dtype) == ((len(stems), 128, 128, 3), "uint8")
        areas = [(600 * stem + 500 * 100) / 1000**2 for stem in stems]
        assert 1 - pictures.mean(axis=(1, 2, 3)) / 255 == pytest.approx(areas, abs=0.002)
    [said] = capsys.readouterr().err.splitlines()
    assert "cut.otf is left out: malformed-font" in said
    with pytest.raises(BuildError, match="none of 2 font families gives a validation glyph"):
        glyph_pictures([tmp_path], "L", "validation")
    with pytest.raises(BuildError, match="does not exist"):
        glyph_pictures([tmp_path / "none"], "L", "test")


def test_a_held_out_glyph_that_another_family_has_too_is_named(tmp_path, capsys):
    for index, (stem, split) in enumerate(((100, "test"), (200, "test"), (100, "train"))):
        (tmp_path / f"{index}.ttf").write_bytes(true_type(letters(stem), family_in(split)))
    glyph_pictures([tmp_path], "L", "test")
    assert "1 of 2 test glyphs are not unseen" in capsys.readouterr().err


def test_pictures_are_not_all_held_at_once(tmp_path):
    for stem in range(100, 130):
        (tmp_path / f"{stem}.ttf").write_bytes(true_type(letters(stem), family_in("train" if stem > 100 else "test")))
    glyph_pictures([tmp_path], "L", "test")  # fontTools imports each table's module when it first meets it
    tracemalloc.start()
    try:
        splits = glyph_pictures([tmp_path], "L", "test")
        held, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert held < sum(picture.nbytes for picture in splits["train"]) / 2
