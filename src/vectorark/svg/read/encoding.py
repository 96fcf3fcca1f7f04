"""A file's bytes, compressed or not and in any declared encoding, into UTF-8."""

import codecs
import gzip
import io
import re
import zlib

import webencodings

from vectorark.rejection import Reason, Rejected
from vectorark.svg.read.limits import MAX_BYTES

# Appendix F of the XML specification. These outrank the declaration, and the longer of two that overlap comes first.
_SIGNATURES = {
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
    b"<\0\0\0": "utf-32-le",
    b"\0\0\0<": "utf-32-be",
    b"<\0": "utf-16-le",
    b"\0<": "utf-16-be",
}
_SIGNATURE = re.compile(b"|".join(map(re.escape, _SIGNATURES)))
_DOS_PAGE = re.compile("(cp|ibm)(437|775|85[0257]|86[0-59])")
_DECLARATION = re.compile(rb"""\s*<\?xml\s[^>]{0,200}?encoding\s*=\s*["']([\w.:-]+)""")


def as_file(svg: str | bytes) -> bytes:
    """Text is decoded already, so its XML declaration must not name another encoding."""
    return svg if isinstance(svg, bytes) else re.sub(r"^\ufeff?\s*<\?xml\s[^>]*>", "", svg).encode()


def to_utf8(data: bytes) -> bytes:
    """With no white space before the first tag, which is a common slip."""
    data = _unpacked(data)
    if signature := _SIGNATURE.match(data):
        data = data.decode(_SIGNATURES[signature[0]], "replace").encode()
    elif declaration := _DECLARATION.match(data):
        data = _transcoded(data, declaration[1].decode().lower())
    return data.lstrip()


def _transcoded(data: bytes, label: str) -> bytes:
    """Browsers' table of labels knows that "Shift_JIS" and "GB2312" are written in their larger Windows sets.

    It lacks the DOS code pages. Any other label is taken as UTF-8, which the parser checks.
    """
    if (encoding := webencodings.lookup(label)) and not encoding.name.startswith("utf"):
        return encoding.codec_info.decode(data, "replace")[0].encode()
    return data.decode(label, "replace").encode() if _DOS_PAGE.fullmatch(label) else data


def _unpacked(data: bytes) -> bytes:
    if data.startswith(b"\x1f\x8b") and len(data) <= MAX_BYTES:
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise Rejected(Reason.UNREADABLE, f"broken gzip data: {error}") from None
    if len(data) > MAX_BYTES:
        raise Rejected(Reason.TOO_LARGE, f"it holds more than {MAX_BYTES // 2**20} MiB")
    return data
