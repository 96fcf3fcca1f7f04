"""Calls to VTracer. Its binding copies the input at about 10 ns a byte, so it is handed the fewest bytes."""

import re
from typing import Any

import numpy as np
import vtracer

from vectorark.kernels import Array
from vectorark.raster.png import encode_png

_PATH = re.compile(r'<path d="([^"]+)"[^>]*translate\(([^,]+),([^)]+)\)')
_CONTOUR = re.compile(r"M([^Z]+) Z")


class TraceError(RuntimeError):
    """VTracer gave up on a picture."""


def vtracer_svg(rgb: Array, **options: Any) -> str:
    """At its defaults, VTracer is the baseline."""
    return _convert(encode_png(rgb), "png", **options)


def trace_mask(mask: Array) -> list[Array]:
    """A polygon of (n, 2) vertices around each connected part of the true pixels, and around each hole in it."""
    height, width = mask.shape
    bitmap = b"P4 %d %d\n" % (width, height) + np.packbits(mask, axis=1).tobytes()
    svg = _convert(bitmap, "pbm", colormode="binary", mode="polygon", filter_speckle=0)
    return [
        np.fromstring(contour.replace(" L", ","), sep=",").reshape(-1, 2) + np.array((float(x), float(y)))
        for data, x, y in _PATH.findall(svg)
        for contour in _CONTOUR.findall(data)
    ]


def _convert(image: bytes, image_format: str, **options: Any) -> str:
    try:
        return vtracer.convert_raw_image_to_svg(image, image_format, **options)
    except BaseException as error:
        # A Rust panic derives from BaseException, and its class cannot be imported.
        if type(error).__name__ != "PanicException":
            raise
        raise TraceError(f"VTracer failed: {error}") from error
