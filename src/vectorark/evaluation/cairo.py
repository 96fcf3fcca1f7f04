"""The reference's picture, with another renderer's anti-aliasing."""

import re
from xml.sax.saxutils import quoteattr

import cv2

from vectorark.kernels import Array
from vectorark.metrics.protocols import OURS
from vectorark.metrics.rasters import drawn
from vectorark.rejection import Reason, Rejected
from vectorark.svg.compare import differing_pixels
from vectorark.svg.read.document import SVG
from vectorark.svg.reference import renderable

CAIRO = OURS._replace(renderer="cairosvg")
MISDRAWN = 0.005  # the share of the pixels that may differ by more than anti-aliasing
_TRANSLUCENT = re.compile(r'\b(fill|stroke|color)="#([0-9a-f]{8})"')


def by_cairo(svg: bytes, reference: Array) -> Array:
    """Raises `Rejected` if it shows something else."""
    picture = drawn(_spelled_out(svg).encode(), CAIRO)
    share = differing_pixels(*(cv2.cvtColor(rgb, cv2.COLOR_RGB2RGBA) for rgb in (picture, reference))).mean()
    if share > MISDRAWN:
        raise Rejected(Reason.RENDER_MISMATCH, f"CairoSVG draws another picture: {share:.1%} of the pixels differ")
    return picture


def _spelled_out(svg: bytes) -> str:
    """CairoSVG reads little CSS, and would fit the view box to the square, whatever the page's shape."""
    document, (width, height) = renderable(svg)
    side, size = max(width, height), f'width="{width}" height="{height}"'
    backdrop = f"<rect {size} fill={quoteattr(document.root.get('background-color', 'none'))}/>"
    content = _TRANSLUCENT.sub(_as_rgba, backdrop + document.to_text(bitmaps=True))
    page = f'<svg x="{(side - width) / 2}" y="{(side - height) / 2}" {size}>{content}</svg>'
    return f'<svg xmlns="{SVG}" viewBox="0 0 {side} {side}">{page}</svg>'


def _as_rgba(paint: re.Match[str]) -> str:
    red, green, blue, alpha = bytes.fromhex(paint[2])
    return f'{paint[1]}="rgba({red},{green},{blue},{alpha / 255})"'
