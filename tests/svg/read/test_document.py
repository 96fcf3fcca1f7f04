import gzip

import pytest

from vectorark.rejection import Reason, Rejected
from vectorark.svg.read.document import read_document


def file(name: str, label: str = "") -> str:
    declaration = f'<?xml version="1.0" encoding="{label}"?>\r\n' if label else ""
    return f'{declaration}<svg xmlns="http://www.w3.org/2000/svg"><g id="{name}"/></svg>'


@pytest.mark.parametrize(
    ("codec", "label", "name"),
    [
        ("latin-1", "ISO-8859-1", "é"),
        ("cp1252", "iso-8859-1", "€"),
        ("cp1251", "windows-1251", "слой"),
        ("cp850", "IBM850", "é"),
        ("cp932", "Shift_JIS", "図①"),
        ("gbk", "GB2312", "圖层"),
        ("big5", "Big5", "圖層"),
        ("cp949", "ks_c_5601-1987", "도형"),
        ("utf-8", "utf8", "é"),
        ("utf-8", "UTF-16", "é"),
        ("utf-8-sig", "ISO-8859-1", "é"),
        ("utf-16", "UTF-8", "é"),
        ("utf-16", "", "é"),
        ("utf-16-be", "UTF-16BE", "図"),
        ("utf-16-le", "UTF-16", "図"),
        ("utf-32", "UTF-32", "図"),
        ("utf-32-be", "UTF-32", "図"),
    ],
)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_an_encoding_is_read_as_it_is_marked_or_declared(codec, label, name, pack):
    assert list(read_document(pack(file(name, label).encode(codec))).ids) == [name]


@pytest.mark.parametrize(
    "data",
    [
        f"\n  {file('a', 'UTF-8')}",
        '<svg><use id="a" xlink:href="#a" inkscape:label="b"/></svg>',
        '<svg><g id="a" xml:id="1 b"/><g xml:id="1 b"/></svg>',
    ],
)
def test_slips_that_change_no_picture_are_read(data):
    assert list(read_document(data.encode()).ids) == ["a"]


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", Reason.EMPTY_FILE),
        (b"\xef\xbb\xbf \r\n", Reason.EMPTY_FILE),
        (b"\x89PNG\r\n\x1a\n\0\0", Reason.NOT_SVG),
        (b"<html><svg/></html>", Reason.NOT_SVG),
        (b'<svg xmlns="urn:other"/>', Reason.NOT_SVG),
        (file("a").encode()[:-3], Reason.MALFORMED_XML),
        (file("a&b").encode(), Reason.MALFORMED_XML),
        (file("é").encode("latin-1"), Reason.MALFORMED_XML),
        (gzip.compress(file("a").encode(), mtime=0)[:-12], Reason.UNREADABLE),
        (b'<?xml-stylesheet href="a.css"?><svg/>', Reason.EXTERNAL_REFERENCE),
    ],
)
def test_a_bad_file_is_rejected_by_name(data, reason):
    with pytest.raises(Rejected) as rejection:
        read_document(data)
    assert rejection.value.reason is reason
