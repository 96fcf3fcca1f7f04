"""A protocol's square RGB picture, on white, of an SVG or of an image."""

import io
from typing import Any

import cv2
import numpy as np
from PIL import Image

from vectorark.kernels import Array
from vectorark.metrics.protocols import Protocol
from vectorark.rejection import Reason, Rejected
from vectorark.svg.geometry.rasterise import over
from vectorark.svg.read.document import read_document
from vectorark.svg.read.instances import check_expansion
from vectorark.svg.reference import render_svg
from vectorark.tables.errors import BuildError


def drawn(svg: bytes, protocol: Protocol) -> Array:
    """Raises `Rejected`. Neither renderer follows a link out of the file."""
    if protocol.renderer == "resvg":
        return over(render_svg(svg, protocol.size), (255, 255, 255))
    cairosvg = load_cairosvg()
    check_expansion(read_document(svg))
    try:
        png = cairosvg.svg2png(svg, output_width=protocol.size, output_height=protocol.size, background_color="white")
    except Exception as error:  # it has no error of its own: a bad file raises whatever it happens to
        raise Rejected(Reason.RENDER_MISMATCH, f"CairoSVG cannot draw it: {error!r:.200}") from None
    return np.array(Image.open(io.BytesIO(png)).convert("RGB"))


def load_cairosvg() -> Any:
    try:
        import cairosvg
    except OSError:
        raise BuildError("this protocol's CairoSVG needs the system's libcairo: `apt install libcairo2`") from None
    return cairosvg


def letterboxed(rgba: Array, protocol: Protocol) -> Array:
    """Placed as `drawn` places an SVG of the same shape, which is seldom on whole pixels."""
    rgb, size = over(np.ascontiguousarray(rgba), (255, 255, 255)), protocol.size
    sides = np.array(rgb.shape[1::-1])
    blank, step = size * (1 - sides / sides.max()) / 2, sides.max() / size
    first = np.floor(blank).astype(int)  # across and down, the first pixel that the image touches
    beyond = (blank - first) * step  # the part of it that the image leaves bare, in the image's pixels
    x, y = margins = np.ceil(beyond).astype(int)
    padded = Image.fromarray(cv2.copyMakeBorder(rgb, y, y, x, x, cv2.BORDER_REPLICATE))
    box = np.concatenate([margins - beyond, margins + sides + beyond]).tolist()
    resized = np.asarray(padded.resize((size - 2 * first).tolist(), Image.Resampling.LANCZOS, box))
    page, edges = np.pad(resized, ((first[1],) * 2, (first[0],) * 2, (0, 0))), np.arange(size + 1)
    across, down = (np.diff(edges.clip(bare, size - bare)) for bare in blank)
    return (255 - (255 - page) * np.outer(down, across)[..., None]).round().astype(np.uint8)
