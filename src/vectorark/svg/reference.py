"""Any SVG file as resvg, the reference renderer, draws it."""

from vectorark.kernels import Array
from vectorark.rejection import Reason, Rejected
from vectorark.svg.geometry.bounds import Box
from vectorark.svg.read.document import Document, read_document
from vectorark.svg.read.instances import check_expansion
from vectorark.svg.read.scene import read_scene, set_size, simplify
from vectorark.svg.read.viewports import page_size
from vectorark.svg.renderer import render_page


def render_svg(data: bytes, size: int) -> Array:
    """Any SVG file as (size, size, 4) premultiplied RGBA, its page centred. Nothing outside the file is read."""
    return render_document(*renderable(data), size)


def renderable(data: bytes) -> tuple[Document, tuple[float, float]]:
    """The file's tree, with its page's size stated, and that size.

    The cascade is run first, so that references made in style sheets count against the limits too.
    """
    document = read_document(data)
    width, height = page_size(document.root.attrib)
    try:
        simplify(document)
    except Rejected as rejection:  # a style that cannot be evaluated here is left to resvg
        if rejection.reason not in (
            Reason.UNSUPPORTED_STYLE,
            Reason.ANIMATION,
            Reason.GRADIENT,
            Reason.EXTERNAL_REFERENCE,
        ):
            raise
        check_expansion(document := read_document(data))
    if not (width and height):
        width, height = read_scene(data).page.size
    set_size(document, width, height)
    return document, (width, height)


def render_document(document: Document, page: tuple[float, float], size: int, part: Box | None = None) -> Array:
    """The page centred in a square of pixels, or only `part` of that square."""
    x, y = (size * (1 - side / max(page)) / 2 for side in page)
    left, top, right, bottom = map(int, part or (0, 0, size, size))
    box = x - left, y - top, size - x - left, size - y - top
    return render_page(document.to_text(bitmaps=True), box, right - left, bottom - top)
