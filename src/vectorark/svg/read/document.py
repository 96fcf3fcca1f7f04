"""Bytes into an element tree that refers to nothing outside itself."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias
from urllib.parse import unquote

from lxml import etree

from vectorark.rejection import Reason, Rejected
from vectorark.svg.read.encoding import to_utf8
from vectorark.svg.read.limits import MAX_ATTRIBUTES, MAX_DEPTH, MAX_ELEMENTS

Element: TypeAlias = etree._Element

SVG = "http://www.w3.org/2000/svg"
XLINK_HREF = "{http://www.w3.org/1999/xlink}href"
_STYLE_TAGS = f"{{{SVG}}}style", "{http://www.w3.org/1999/xhtml}style"
_EMBEDDED_BITMAP = re.compile(r"data:image/(png|jpe?g|gif|webp);base64,[A-Za-z0-9+/=\s]*")
_ATTRIBUTE_LIST = re.compile(rb"<!ATTLIST\s+[\w-]+([^<>]*)>")
_CAUSES = {"depth": Reason.TOO_DEEP, "amplification": Reason.TOO_LARGE, "loop": Reason.TOO_LARGE}
_CHUNK = 2**18


@dataclass
class Document:
    """The SVG elements of a file, with bare tag names and `href` in no namespace."""

    root: Element
    # Set by a pass that spells out something which resvg would misread. resvg then draws the tree as the passes
    # leave it, and otherwise the tree as it was parsed.
    respelled: bool = False
    # The attributes and properties that occur, and "var" if a variable does. The cascade fills it in, so that the
    # passes after it need not search a file that gives them nothing to do.
    features: set[str] = field(default_factory=set)

    @cached_property
    def ids(self) -> dict[str, Element]:
        return {element.get("id"): element for element in reversed(self.root.xpath("//*[@id]"))}

    def local(self, reference: str) -> Element | None:
        """The element that `#id` names."""
        before, _, name = reference.strip().partition("#")
        return None if before or not name else self.ids.get(name if name in self.ids else unquote(name))

    def find(self, reference: str | None) -> Element | None:
        """As `local`, for something that is to be drawn: a reference to another file rejects the row."""
        if reference and reference.strip()[:1] not in ("", "#"):
            raise Rejected(Reason.EXTERNAL_REFERENCE, f"it draws on {reference.strip()[:80]!r}, which is never read")
        return self.local(reference) if reference else None

    def name(self, element: Element) -> str:
        """Give an element a new id, and return the reference to it."""
        number = len(self.ids)
        while (name := f"vectorark-{number}") in self.ids:
            number *= 2
        self.ids[name], self.respelled = element, True
        element.set("id", name)
        return f"#{name}"

    def to_text(self, bitmaps: bool = False) -> str:
        """The tree for a renderer, which must find nothing to open: every link that leaves the file is cut."""
        links = [(element, element.get("href")) for element in self.root.xpath("//*[@href]")]
        for element, target in links:
            internal = element.tag != "image" and self.local(target) is not None
            if not internal and not (bitmaps and _EMBEDDED_BITMAP.fullmatch(target)):
                del element.attrib["href"]
        text = etree.tostring(self.root, encoding="unicode")
        for element, target in links:
            element.set("href", target)
        return f'<svg xmlns="{SVG}"{text.removeprefix("<svg")}'


def read_document(data: bytes) -> Document:
    data = to_utf8(data)
    root = _parse(data)
    if root.tag not in ("svg", f"{{{SVG}}}svg"):
        raise Rejected(Reason.NOT_SVG, f"the root element is <{root.tag[:80]}>")
    if any(node.tag is etree.PI and node.target == "xml-stylesheet" for node in root.itersiblings(preceding=True)):
        raise Rejected(Reason.EXTERNAL_REFERENCE, "it links a style sheet, which is never read")
    if has_doctype := bool(root.getroottree().docinfo.doctype):
        _set_defaults(root, data)
    bare = etree.Element("svg")
    _copy_svg(root, bare, 1, root.tag == "svg" or (has_doctype and b"<!ENTITY" in data), False)
    return Document(bare)


def _parse(data: bytes) -> Element:
    """Parse piece by piece, so that a flood of elements is refused before it is all in memory."""
    if not data:
        raise Rejected(Reason.EMPTY_FILE, "the file is empty")
    parser = etree.XMLPullParser(
        events=("start",),
        encoding="utf-8",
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
            _check_count(elements := elements + len(list(parser.read_events())))
        root = parser.close()
    except etree.XMLSyntaxError:
        pass  # the log has the cause
    # Markup lifted out of HTML uses prefixes that it never declares, and editors repeat `xml:id`. Neither shows.
    for error in parser.feed_error_log.filter_from_errors():
        if error.domain != etree.ErrorDomains.NAMESPACE and not error.type_name.startswith("DTD_"):
            reason = Reason.MALFORMED_XML if elements or b"svg" in data[:4096] else Reason.NOT_SVG
            reason = next((code for word, code in _CAUSES.items() if word in error.message), reason)
            raise Rejected(reason, f"not read as XML, line {error.line}: {error.message.strip()[:200]}")
    if root is None:
        raise Rejected(Reason.NOT_SVG, "it holds no XML element")
    if root.getroottree().docinfo.doctype:  # an entity's elements are announced once, however often it is used
        _check_count(root.xpath("count(//*)"))
    return root


def _check_count(elements: float) -> None:
    if elements > MAX_ELEMENTS:
        raise Rejected(Reason.TOO_COMPLEX, f"it has more than {MAX_ELEMENTS:,} elements")


def _set_defaults(root: Element, data: bytes) -> None:
    """Write out the DOCTYPE's attribute defaults. The parser's own switch for that would load external DTDs too."""
    words = {
        word.decode() for words in _ATTRIBUTE_LIST.findall(data) for word in re.findall(rb"\s([a-z][\w-]*)", words)
    }
    if len(words) > MAX_ATTRIBUTES // 8:
        raise Rejected(Reason.TOO_COMPLEX, f"its DOCTYPE declares more than {MAX_ATTRIBUTES // 8} attributes")
    for name in sorted(words - {"xmlns"}):
        for element in root.iter(etree.Element):
            if (value := element.get(name)) is not None:
                element.set(name, value)


def _copy_svg(source: Element, copy: Element, depth: int, lifted: bool, in_text: bool) -> None:
    """Copy what is SVG. With `lifted`, so is what has no namespace: markup out of HTML, or out of an entity."""
    if depth > MAX_DEPTH:
        raise Rejected(Reason.TOO_DEEP, f"elements are nested more than {MAX_DEPTH} deep")
    if len(source.attrib) > MAX_ATTRIBUTES:
        raise Rejected(Reason.TOO_COMPLEX, f"an element has more than {MAX_ATTRIBUTES} attributes")
    for name, value in source.items():
        if ":" not in name and "{" not in name:
            copy.set(name, value)
        elif name in (XLINK_HREF, "xlink:href") and source.get("href") is None:
            copy.set("href", value)
    tag = copy.tag
    if tag in ("style", "foreignObject"):
        words = "".join(source.itertext())
        copy.text = words if tag == "style" else words.strip() or ("HTML" if len(source) else "")
        return
    if in_text := in_text or tag == "text":
        copy.text = (source.text or "") + "".join(child.tail or "" for child in source)
    for child in source.iterchildren(etree.Element):
        name = child.tag.removeprefix(f"{{{SVG}}}")
        if ":" not in name and "{" not in name and (lifted or name != child.tag):
            _copy_svg(child, etree.SubElement(copy, name), depth + 1, lifted, in_text)
        else:  # an editor's own element draws nothing, but selectors count it, and a style sheet in it applies
            place = etree.SubElement(copy, "metadata")
            for sheet in child.iter(*_STYLE_TAGS):
                _copy_svg(sheet, etree.SubElement(place, "style"), depth, lifted, False)
