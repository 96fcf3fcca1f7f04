import subprocess
import sys

import pytest

import vectorark

SVG = '<svg viewBox="0 0 24 24"><title>é</title><rect x="2" y="2" width="20" height="20" rx="5" fill="teal"/></svg>'
TEXT = "4,4,30 124,4,30 124,124,30 4,124,30"


def test_markup_bytes_paths_and_drawings_are_all_taken(tmp_path):
    file = tmp_path / "icon.svg"
    file.write_text(SVG, encoding="utf-8")
    declared = f'<?xml version="1.0" encoding="UTF-16"?>{SVG}'
    for svg in SVG, declared, SVG.encode(), file, str(file), vectorark.normalise(SVG):
        assert vectorark.to_polygons(svg) == TEXT


def test_polygons_are_painted_like_their_drawing():
    svg = vectorark.from_polygons(TEXT, vectorark.normalise(SVG))
    assert 'viewBox="0 0 24 24"' in svg
    data = "M7 2L17 2A5 5 0 0 1 22 7L22 17A5 5 0 0 1 17 22L7 22A5 5 0 0 1 2 17L2 7A5 5 0 0 1 7 2Z"
    assert f'<path d="{data}" fill="#008080"/>' in svg
    with pytest.raises(ValueError, match="2 shapes, but the drawing has 1"):
        vectorark.from_polygons(f"{TEXT}\n{TEXT}", vectorark.normalise(SVG))


def test_with_no_drawing_closed_shapes_are_filled_and_open_ones_stroked():
    _, closed, opened, _ = vectorark.from_polygons(f"{TEXT}\n~0,0,-1 9,9,-1").splitlines()
    assert closed.endswith('fill="#000000"/>')
    assert 'fill="none" stroke="#000000"' in opened


def test_a_rejection_carries_its_code():
    with pytest.raises(vectorark.Rejected) as caught:
        vectorark.normalise("")
    assert caught.value.reason == vectorark.Reason.EMPTY_FILE


def test_importing_the_package_or_its_commands_loads_nothing_heavy():
    code = "import sys, vectorark.cli.convert; print({'numpy', 'numba', 'ray', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
