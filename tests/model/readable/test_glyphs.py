import pytest
from typefaces import family_in, letters, true_type

from vectorark.model.readable.glyphs import glyph_pictures
from vectorark.tables.errors import BuildError


def test_pictures_are_black_on_white_and_split_by_family(tmp_path, capsys):
    test = family_in("test")
    for stem, family in ((100, test), (200, f"{test} Bold Italic"), (300, family_in("train"))):
        (tmp_path / f"{stem}.ttf").write_bytes(true_type(letters(stem), family))
    (tmp_path / "cut.otf").write_bytes(b"OTTO")
    for split, stems in (("test", [100, 200]), ("train", [300])):
        pictures = glyph_pictures([tmp_path], "L Z", split)
        assert (pictures.shape, pictures.dtype) == ((len(stems), 128, 128, 3), "uint8")
        areas = [(600 * stem + 500 * 100) / 1000**2 for stem in stems]
        assert 1 - pictures.mean(axis=(1, 2, 3)) / 255 == pytest.approx(areas, abs=0.002)
    assert "cut.otf is left out: malformed-font" in capsys.readouterr().err
    with pytest.raises(BuildError, match="none of 2 font families gives a validation glyph"):
        glyph_pictures([tmp_path], "L", "validation")
    with pytest.raises(BuildError, match="does not exist"):
        glyph_pictures([tmp_path / "none"], "L", "test")
