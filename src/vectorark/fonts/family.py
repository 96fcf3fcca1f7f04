"""The name that all of a family's fonts share. Changing it would move glyphs between splits."""

import re
import unicodedata

from fontTools.ttLib import TTFont

from vectorark.fonts.limits import MAX_NAMES
from vectorark.svg.read.limits import Budget

_NAME_IDS = (16, 21, 1, 4, 6)  # typographic, WWS and legacy family, then the full and the PostScript name
_LONGEST = 64
_STYLE = re.compile(
    "(extra|ultra|semi|demi|xlight|xbold"
    "|hairline|hair|thin|light|lt|book|regular|normal|roman|medium|med|bold|bd|heavy|black|blk"
    "|italic|ital|it|oblique|slanted|inclined|upright"
    "|condensed|cond|cd|cn|narrow|compressed|compact|extended|expanded|wide"
    "|caption|text|subhead|display|headline|titling|title|small|caps|sc|outline|initials|rounded|dashed|dotted"
    "|sans|serif|slab|monospaced|mono|math|variable|var|vf|pro|std|ui|web)+"
)


def family_of(font: TTFont) -> str:
    """Fonts without a name make one family."""
    if "name" not in font:
        return ""
    Budget(MAX_NAMES, "names").spend(int.from_bytes(font.getTableData("name")[2:4]))
    return family_key(next(filter(None, map(font["name"].getDebugName, _NAME_IDS)), ""))


def family_key(name: str) -> str:
    """The name without case, punctuation or words of style: older fonts give each weight a family of its own."""
    parted = re.sub(
        r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", unicodedata.normalize("NFKC", name[:_LONGEST])
    )
    words = re.findall(r"[^\W_]+", parted.casefold())
    key = "".join(words[:1] + [word for word in words[1:] if not _STYLE.fullmatch(word)])
    # Some names run their words together: "Opensansbold".
    return next((key[:end] for end in range(2, len(key)) if _STYLE.fullmatch(key, end)), key)
