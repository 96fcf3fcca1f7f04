"""Bytes into an element tree that refers to nothing outside itself."""

import gzip
import io
import re
import zlib
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

from lxml import etree

from vectorark.rejection import Reason, Rejected
from vectorark.svg.read.limits import MAX_BYTES, MAX_DEPTH, MAX_ELEMENTS

Element: TypeAlias = etree._Element

SVG = "http://www.w3.org/2000/svg"
XLINK_HREF = "{http://www.w3.org/1999/xlink}href"
_EMBEDDED_BITMAP = re.compile(r"data:image/(png|jpe?g|gif|webp);base64,[A-Za-z0-9+/=\s]*")
_STRUCTURE_LIMITS = {"depth": Reason.TOO_DEEP, "amplification": Reason.TOO_LARGE, "loop": Reason.TOO_LARGE}
_CHUNK = 2**18


@dataclass
class Document:
    """The SVG elements of a file, with bare tag names and `href` in no namespace."""

    root: Element
    # Set by a pass that spells out something which resvg would misread. resvg then draws the tree as the passes
    # leave it, and otherwise the tree as it was parsed.
    respelled: bool = False

    @cached_property
    def ids(self) -> dict[str, Element]:
        return {element.get("id"): element for element in reversed(self.root.xpath("//*[@id]"))}

    def find(self, reference: str | None) -> Element | None:
        """The element that `#id` names."""
        if not reference or not (reference := reference.strip()):
            return None
        if not reference.startswith("#"):
            raise Rejected(Reason.EXTERNAL_REFERENCE, f"it draws on {reference[:80]!r}, which is never read")
        return self.ids.get(reference[1:])

    def to_text(self, bitmaps: bool = False) -> str:
        """The tree for a renderer, which must find nothing to open: every link that leaves the file is cut."""
        links = [(element, element.get("href")) for element in self.root.xpath("//*[@href]")]
        for element, target in links:
            internal = element.tag != "image" and target.strip().startswith("#") and target.strip()[1:] in self.ids
            if not internal and not (bitmaps and _EMBEDDED_BITMAP.fullmatch(target)):
                del element.attrib["href"]
        text = etree.tostring(self.root, encoding="unicode")
        for element, target in links:
            element.set("href", target)
        return f'<svg xmlns="{SVG}"{text.removeprefix("<svg")}'


def read_document(data: bytes) -> Document:
    root = _parse(_unpacked(data))
    if root.tag not in ("svg", f"{{{SVG}}}svg"):
        raise Rejected(Reason.NOT_SVG, f"the root element is <{root.tag[:80]}>")
    if any(node.tag is etree.PI and node.target == "xml-stylesheet" for node in root.itersiblings(preceding=True)):
        raise Rejected(Reason.EXTERNAL_REFERENCE, "it links a style sheet, which is never read")
    bare = etree.Element("svg")
    _copy_svg(root, bare, 1)
    return Document(bare)


def _unpacked(data: bytes) -> bytes:
    if data.startswith(b"\x1f\x8b") and len(data) <= MAX_BYTES:
        try:
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
        except (OSError, EOFError, zlib.error) as error:
            raise Rejected(Reason.UNREADABLE, f"broken gzip data: {error}") from None
    if len(data) > MAX_BYTES:
        raise Rejected(Reason.TOO_LARGE, f"it holds more than {MAX_BYTES // 2**20} MiB")
    return data


def _parse(data: bytes) -> Element:
    """Parse piece by piece, so that a flood of elements is refused before it is all in memory."""
    if not data.startswith(b"\0"):  # white space before the XML declaration is a common slip
        data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    if not data:
        raise Rejected(Reason.EMPTY_FILE, "the file is empty")
    parser = etree.XMLPullParser(
        events=("start",),
        resolve_entities="internal",
        no_network=True,
        remove_comments=True,
        huge_tree=True,
        recover=True,
    )
    elements, root = 0, None
    try:
        for start in range(0, len(data), _CHUNK):
            parser.feed(data[start : start + _CHUNK])
            elements += len(list(parser.read_events()))
            if elements > MAX_ELEMENTS:
                raise Rejected(Reason.TOO_COMPLEX, f"it has more than {MAX_ELEMENTS:,} elements")
        root = parser.close()
    except etree.XMLSyntaxError:
        pass  # the log has the cause
    # Markup lifted out of HTML uses prefixes that it never declares. Nothing else is recovered from.
    for error in parser.feed_error_log.filter_from_errors():
        if error.domain != etree.ErrorDomains.NAMESPACE:
            reason = Reason.MALFORMED_XML if elements or b"svg" in data[:4096] else Reason.NOT_SVG
            reason = next((code for word, code in _STRUCTURE_LIMITS.items() if word in error.message), reason)
            raise Rejected(reason, f"not read as XML, line {error.line}: {error.message.strip()[:200]}")
    if root is None:
        raise Rejected(Reason.NOT_SVG, "it holds no XML element")
    return root


def _copy_svg(source: Element, copy: Element, depth: int) -> None:
    """Copy what is SVG, and leave editors' own elements and attributes behind."""
    if depth > MAX_DEPTH:
        raise Rejected(Reason.TOO_DEEP, f"elements are nested more than {MAX_DEPTH} deep")
    for name, value in source.items():
        if ":" not in name and "{" not in name:
            copy.set(name, value)
        elif name in (XLINK_HREF, "xlink:href") and source.get("href") is None:
            copy.set("href", value)
    if copy.tag in ("style", "text", "foreignObject"):
        copy.text = "".join(source.itertext())
    if copy.tag == "foreignObject":
        copy.text = copy.text.strip() or ("markup" if len(source) else "")
        return
    for child in source.iterchildren(etree.Element):
        tag = child.tag.removeprefix(f"{{{SVG}}}")
        if ":" not in tag and "{" not in tag:
            _copy_svg(child, etree.SubElement(copy, tag), depth + 1)
