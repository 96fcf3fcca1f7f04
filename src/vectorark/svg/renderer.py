"""Calls to resvg, through two bindings.

`resvg` is 2.5 times as fast as `resvg_py`, which is compiled for size. But its resvg is older, and draws nested
viewports and some filters wrongly. So it gets only documents of plain shapes, on which the two agree.
"""

import base64
import math
import re

import cv2
import numpy as np
import resvg
import resvg_py

from vectorark.kernels import Array
from vectorark.rejection import Reason, Rejected
from vectorark.svg.geometry.bounds import Box
from vectorark.svg.read.document import SVG

_SHAPES = "path|rect|circle|ellipse|line|polyline|polygon"
_PLAIN = f"{_SHAPES}|g|defs|clipPath|mask|linearGradient|radialGradient|stop|style|title|desc|metadata"
_OTHER_ELEMENT = re.compile(rf"<(?!/|(?:{_PLAIN})[ />])")
_OTHER_WORDS = "filter", "systemLanguage", " fr="
_LAYERED = re.compile("clip|mask|opacity|filter|isolat|blend|marker|<use|<svg(?! xmlns)")
_MAX_HIDDEN = 1600  # pixels; no drawing is shown larger, however much blank page lies before it
_SIZED_ROOT = re.compile(r'<svg(?=[^>]* width="([1-9]\d{0,4}(?:\.\d+)?)")(?=[^>]* height="([1-9]\d{0,4}(?:\.\d+)?)")')


def render_page(svg: str, page: Box, width: int, height: int) -> Array:
    """Premultiplied RGBA, with the page of `svg` stretched over a box of pixels. `svg` must hold no outside link."""
    left, top, right, bottom = page
    x, y = (_lead(-left, width), _lead(-top, height)) if min(left, top) < 0 and _LAYERED.search(svg) else (0, 0)
    draw = _draw_plain if is_plain(svg) else _draw_any
    try:
        png = draw(svg, (left + x, top + y, right + x, bottom + y), width + x, height + y)
    except BaseException as error:  # a Rust panic is no Exception
        if not isinstance(error, ValueError) and type(error).__name__ != "PanicException":
            raise
        raise Rejected(Reason.RENDER_MISMATCH, f"resvg cannot draw it: {str(error)[:200]}") from None
    image = cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_UNCHANGED)
    assert image is not None
    return cv2.cvtColor(cv2.cvtColor(image[y:, x:], cv2.COLOR_BGRA2RGBA), cv2.COLOR_RGBA2mRGBA)


def is_plain(svg: str) -> bool:
    """Whether it has only shapes, groups, clips, masks and gradients, none of which can open a file."""
    return not (_OTHER_ELEMENT.search(svg, 1) or any(word in svg for word in _OTHER_WORDS))


def _lead(hidden: float, shown: int) -> int:
    """How many pixels more to draw before a part of a page, on one axis.

    resvg loses what lies three layers deep if it begins more than two canvases to the left or above.
    """
    return max(0, math.ceil(min(hidden, _MAX_HIDDEN) / 2) - shown)


def _draw_any(svg: str, page: Box, width: int, height: int) -> bytes:
    return resvg_py.svg_to_bytes(_as_picture(svg, page, width, height), dpi=96, skip_system_fonts=True)


def _draw_plain(svg: str, page: Box, width: int, height: int) -> bytes:
    options = resvg.usvg.Options.default()
    options.dpi, options.font_size = 96, 16
    if (size := _SIZED_ROOT.match(svg)) and _covers(page, width, height):
        left, top, right, bottom = page
        to_pixels = (right - left) / float(size[1]), 0.0, left, 0.0, (bottom - top) / float(size[2]), top
    else:
        svg, to_pixels = _as_picture(svg, page, width, height), (1.0, 0.0, 0.0, 0.0, 1.0, 0.0)
    return resvg.render(resvg.usvg.Tree.from_str(svg, options), to_pixels, bg_size=(width, height))


def _covers(page: Box, width: int, height: int) -> bool:
    left, top, right, bottom = page
    return max(left, top, width - right, height - bottom) <= 0


def _as_picture(svg: str, page: Box, width: int, height: int) -> str:
    """Inside another SVG, where resvg neither rounds its page to whole pixels nor opens a file that a link names."""
    left, top, right, bottom = page
    place = f'x="{left}" y="{top}" width="{right - left}" height="{bottom - top}"'
    encoded = base64.b64encode(svg.encode()).decode()
    picture = f'<image {place} preserveAspectRatio="none" href="data:image/svg+xml;base64,{encoded}"/>'
    if not _covers(page, width, height):
        picture = f'<clipPath id="page"><rect {place}/></clipPath><g clip-path="url(#page)">{picture}</g>'
    return f'<svg xmlns="{SVG}" width="{width}" height="{height}">{picture}</svg>'
