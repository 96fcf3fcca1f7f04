"""resvg, the reference renderer."""

import base64
import re

import cv2
import numpy as np
import resvg_py

from vectorark.kernels import Array
from vectorark.rejection import Reason, Rejected
from vectorark.svg.geometry.bounds import Box
from vectorark.svg.read.document import SVG, Document, read_document
from vectorark.svg.read.instances import check_expansion
from vectorark.svg.read.scene import read_scene, set_size, simplify
from vectorark.svg.read.viewports import page_size

# A root whose sides are one whole number.
_WHOLE_SQUARE = re.compile(r'<svg(?=[^>]* width="([1-9]\d{0,4})(?:\.0)?")(?=[^>]* height="\1(?:\.0)?")')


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


def render_page(svg: str, page: Box, width: int, height: int) -> Array:
    """Premultiplied RGBA, with the page of `svg` stretched over a box of pixels. `svg` must hold no outside link."""
    if page != (0, 0, width, width) or width != height or "href" in svg or not _WHOLE_SQUARE.match(svg):
        svg = _as_picture(svg, page, width, height)
    try:
        png = resvg_py.svg_to_bytes(svg_string=svg, width=width, height=height, dpi=96, skip_system_fonts=True)
    except BaseException as error:  # a Rust panic is no Exception
        if not isinstance(error, ValueError) and type(error).__name__ != "PanicException":
            raise
        raise Rejected(Reason.RENDER_MISMATCH, f"resvg cannot draw it: {str(error)[:200]}") from None
    image = cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_UNCHANGED)
    assert image is not None
    return cv2.cvtColor(cv2.cvtColor(image, cv2.COLOR_BGRA2RGBA), cv2.COLOR_RGBA2mRGBA)


def _as_picture(svg: str, page: Box, width: int, height: int) -> str:
    """Inside another SVG, where resvg neither rounds its page to whole pixels nor opens a file that a link names.

    That costs it half as much again.
    """
    left, top, right, bottom = page
    place = f'x="{left}" y="{top}" width="{right - left}" height="{bottom - top}"'
    encoded = base64.b64encode(svg.encode()).decode()
    picture = f'<image {place} preserveAspectRatio="none" href="data:image/svg+xml;base64,{encoded}"/>'
    if max(left, top, width - right, height - bottom) > 0:
        picture = f'<clipPath id="page"><rect {place}/></clipPath><g clip-path="url(#page)">{picture}</g>'
    return f'<svg xmlns="{SVG}" width="{width}" height="{height}">{picture}</svg>'
