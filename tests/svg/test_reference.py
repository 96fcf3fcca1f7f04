"""resvg on untrusted files. The files that they point at are made here, and are red all over."""

import base64
import os
from contextlib import suppress

import numpy as np
import pytest
import resvg_py
from PIL import Image

from vectorark.rejection import Reason, Rejected
from vectorark.svg.normalise import normalise
from vectorark.svg.reference import render_svg

ROOT = '<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" viewBox="0 0 8 8">'
SQUARE = '<rect width="8" height="8"/>'
RED_SQUARE = '<rect id="r" width="8" height="8" fill="red"/>'
FILES = {
    "red.svg": f"{ROOT}{RED_SQUARE}</svg>",
    "red.xml": RED_SQUARE,
    "red.css": "rect{fill:red}",
    "red.dtd": '<!ATTLIST rect fill CDATA "red"><!ENTITY colour "red">',
}
IMAGE = '<image width="8" height="8" href="{}"/>'
FILTERED = '<filter id="f"><feImage href="{}"/></filter><rect width="8" height="8" filter="url(#f)"/>'
# What comes before the root, and what is in it. FOLDER stands for where the files are.
LINKS = {
    "external DTD": ('<!DOCTYPE svg SYSTEM "FOLDER/red.dtd">', SQUARE),
    "external DTD's entity": ('<!DOCTYPE svg SYSTEM "FOLDER/red.dtd">', '<rect width="8" height="8" fill="&colour;"/>'),
    "external entity": ('<!DOCTYPE svg [<!ENTITY e SYSTEM "FOLDER/red.xml">]>', f"{SQUARE}&e;"),
    "parameter entity": ('<!DOCTYPE svg [<!ENTITY % e SYSTEM "FOLDER/red.dtd">%e;]>', SQUARE),
    "xml-stylesheet": ('<?xml-stylesheet href="FOLDER/red.css"?>', SQUARE),
    "@import": ("", f"<style>@import url(FOLDER/red.css);</style>{SQUARE}"),
    "@import of a font": ("", f"<style>@import url(FOLDER/red.css#font);</style>{SQUARE}"),
    "XInclude": ("", f'{SQUARE}<include xmlns="http://www.w3.org/2001/XInclude" href="FOLDER/red.xml"/>'),
    "use": ("", f'{SQUARE}<use href="FOLDER/red.svg#r"/>'),
    "url()": ("", '<rect width="8" height="8" style="fill:url(FOLDER/red.svg#r);filter:url(FOLDER/red.svg#r)"/>'),
    "bitmap": ("", IMAGE.format("FOLDER/red.png")),
    "relative bitmap": ("", IMAGE.format("red.png")),
    "xlink bitmap": ("", IMAGE.format("FOLDER/red.png").replace("href", "xlink:href")),
    "covered bitmap": ("", IMAGE.format("FOLDER/red.png") + SQUARE),
    "picture": ("", IMAGE.format("FOLDER/red.svg")),
    "picture in a picture": ("", IMAGE.format("data:image/svg+xml;base64,INNER")),
    "feImage": ("", FILTERED.format("FOLDER/red.png")),
    "feImage named like an id": ("", '<unknown id="red.png"/>' + FILTERED.format("#red.png")),
}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    for name in ("red.png", "#red.png"):
        Image.new("RGB", (8, 8), "red").save(tmp_path / name)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def linking(folder, before: str, body: str) -> bytes:
    inner = base64.b64encode(f"{ROOT}{IMAGE.format(folder / 'red.png')}</svg>".encode()).decode()
    return f"{before}{ROOT}{body}</svg>".replace("FOLDER", str(folder)).replace("INNER", inner).encode()


def test_resvg_left_to_itself_does_read_those_files(folder):
    png = resvg_py.svg_to_bytes(svg_string=linking(folder, *LINKS["bitmap"]).decode(), dpi=96)
    (folder / "out.png").write_bytes(png)
    assert Image.open(folder / "out.png").getpixel((4, 4)) == (255, 0, 0, 255)


@pytest.mark.parametrize(("before", "body"), LINKS.values(), ids=LINKS)
def test_no_other_file_is_read(folder, before, body):
    """Reading a file moves its access time past its modification time, where the file system records that."""
    data = linking(folder, before, body)
    for file in folder.iterdir():
        os.utime(file, (1, 2))
    with suppress(Rejected):
        assert not normalise(data).paints["fill"][:, 0].any()
    with suppress(Rejected):
        assert not render_svg(data, 8)[..., 0].any()
    assert {file.stat().st_atime for file in folder.iterdir()} == {1}


def test_an_embedded_bitmap_is_drawn(folder):
    link = f"data:image/png;base64,{base64.b64encode((folder / 'red.png').read_bytes()).decode()}"
    assert render_svg(linking(folder, "", IMAGE.format(link)), 8)[4, 4].tolist() == [255, 0, 0, 255]


def test_a_wide_page_is_centred_clipped_and_premultiplied():
    image = render_svg(b'<svg viewBox="0 0 4 2"><rect y="-9" width="4" height="99" fill="#f008"/></svg>', 8)
    expected = np.zeros((8, 8, 4), np.uint8)
    expected[2:6] = 136, 0, 0, 136
    assert np.array_equal(image, expected)


def test_a_variable_is_painted_in_its_colour():
    image = render_svg(f'{ROOT}<g style="--c:lime;fill:var(--c)">{SQUARE}</g></svg>'.encode(), 8)
    assert image[4, 4].tolist() == [0, 255, 0, 255]


def test_a_style_that_is_not_evaluated_is_left_to_resvg():
    image = render_svg(f'{ROOT}<g style="animation:spin 1s;fill:lime">{SQUARE}</g></svg>'.encode(), 8)
    assert image[4, 4].tolist() == [0, 255, 0, 255]


def test_references_that_multiply_in_a_style_sheet_never_reach_resvg():
    masks = "".join(
        f'<style>#m{n} rect{{mask:url(#m{n + 1})}}</style><mask id="m{n}">{SQUARE * 10}</mask>' for n in range(9)
    )
    with pytest.raises(Rejected) as rejection:
        render_svg(f'{ROOT}{masks}<g mask="url(#m0)">{SQUARE}</g></svg>'.encode(), 8)
    assert rejection.value.reason is Reason.TOO_COMPLEX
