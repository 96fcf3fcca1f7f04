"""Which glyph each character has. Only the best subtable is read, so damage to another costs nothing."""

import struct

from fontTools.ttLib import TTFont
from fontTools.ttLib.tables._c_m_a_p import CmapSubtable

from vectorark.fonts.limits import MAX_CHARACTERS
from vectorark.rejection import Reason, Rejected
from vectorark.svg.read.limits import Budget

_MAC_ROMAN, _SYMBOL = (1, 0), (3, 0)
# Platform and encoding, best first: all of Unicode, then its first plane, then what older fonts have.
_ENCODINGS = ((3, 10), (0, 6), (0, 4), (3, 1), (0, 3), (0, 2), (0, 1), (0, 0), _SYMBOL, _MAC_ROMAN)


def glyph_names(font: TTFont, budget: Budget) -> dict[int, str]:
    """By code point."""
    table = font.getTableData("cmap") if "cmap" in font else bytes(4)
    entries = struct.iter_unpack(">HHL", table[4 : 4 + 8 * int.from_bytes(table[2:4])])
    offsets = {(platform, encoding): offset for platform, encoding, offset in entries}
    encoding = next(filter(offsets.__contains__, _ENCODINGS), None)
    if encoding is None:
        raise Rejected(Reason.MALFORMED_FONT, "it has no Unicode, symbol or Mac Roman character map")
    data = table[offsets[encoding] :]
    form = int.from_bytes(data[:2])
    data = data[: int.from_bytes(data[2:4] if form < 8 else data[4:8])]
    size = _size(form, data)
    Budget(MAX_CHARACTERS, "characters").spend(size)
    budget.spend(size)
    subtable = CmapSubtable.newSubtable(form)
    subtable.decompile(data, font)
    if encoding == _MAC_ROMAN:
        return {ord(bytes([code]).decode("mac_roman")): name for code, name in subtable.cmap.items() if code < 256}
    return dict(subtable.cmap)


def _size(form: int, data: bytes) -> int:
    """The characters in a subtable's ranges, counted before any range is expanded."""
    if form == 4:
        count = int.from_bytes(data[6:8]) // 2
        ends, starts = (struct.unpack_from(f">{count}H", data, offset) for offset in (14, 16 + 2 * count))
        return sum(max(end - start, 0) + 1 for start, end in zip(starts, ends, strict=True))
    if form in (12, 13):
        return sum(max(end - start, 0) + 1 for start, end, _ in struct.iter_unpack(">3L", data[16:]))
    return len(data)
