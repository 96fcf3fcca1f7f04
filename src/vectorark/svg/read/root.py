"""The root element is a box on a web page: its effects are in pixels, and it can have a background."""

import re

from lxml import etree

from vectorark.rejection import Reason, Rejected
from vectorark.svg import affine
from vectorark.svg.drawing import Page
from vectorark.svg.read.context import own_property
from vectorark.svg.read.document import Document
from vectorark.svg.read.rewrites import GROUP_EFFECTS, group_children, wrap_content
from vectorark.svg.read.transforms import spell_matrix, transform_in
from vectorark.svg.read.viewports import fit_view_box

_ON_BOX = frozenset(("transform", "clip-path", "mask", "background-color", "display"))
_REM = re.compile(r"[0-9]rem\b")


def rewrite_root(document: Document, page: Page) -> None:
    """Move all that onto plain elements inside the root."""
    root = document.root
    if _ON_BOX.isdisjoint(root.keys()):
        return
    if root.attrib.pop("display", None) == "none":  # sprite sheets hide from a page that holds them, not from a viewer
        document.respelled = True
    to_pixels, _ = fit_view_box(root.attrib, *page.size)
    box = {"width": repr(page.size[0]), "height": repr(page.size[1])}
    colour = own_property(root.attrib, "background-color")
    has_background = colour == "currentColor" or colour[3] > 0
    if not (has_background or any(root.get(name, "none") != "none" for name in ("transform", "clip-path", "mask"))):
        return
    group_children(document, root, {"transform": spell_matrix(to_pixels)})
    if root.get("transform", "none") != "none":
        clip = etree.Element("clipPath")
        etree.SubElement(clip, "rect", box, visibility="visible")
        group_children(document, root, {"clip-path": f"url({document.name(clip)})"}).append(clip)
    wrap_content(document, root, GROUP_EFFECTS)
    own = transform_in((0, 0, *page.size), root.attrib.pop("transform", ""), root.attrib.pop("transform-origin", ""))
    group_children(document, root, {"transform": spell_matrix(own)})
    if has_background:
        paint = {"fill": root.get("background-color"), "fill-opacity": "1", "stroke": "none", "visibility": "visible"}
        root.insert(0, etree.Element("rect", box | paint))
    group_children(document, root, {"transform": spell_matrix(affine.inverse(to_pixels))})


def check_root_font(document: Document, text: str) -> None:
    """`rem` is taken as 16 pixels."""
    if document.root.get("font-size", "16") not in ("16", "16px", "100%", "1em", "1rem") and _REM.search(text):
        raise Rejected(Reason.UNSUPPORTED_STYLE, "rem is not evaluated where the root sets font-size")
