"""The normal form: flat shapes in paint order, held as arrays. docs/formats.md is its specification."""

import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from vectorark.kernels import Array
from vectorark.svg import affine

FRAME = 128.0
PADDING = 4.0

CAPS = ("butt", "round", "square")
JOINS = ("miter", "round", "bevel")
BUTT, ROUND, SQUARE = range(3)
MITER, _, BEVEL = range(3)

# One record a shape. Colours are straight RGBA, and an alpha of 0 means that the shape has no fill, or no stroke.
PAINT = np.dtype(
    [("fill", "u1", 4), ("stroke", "u1", 4), ("width", "<f8"), ("cap", "u1"), ("join", "u1"), ("miter_limit", "<f8")]
)

FORMAT_VERSION = 1
_HEADER = struct.Struct("<4q12d")


class Geometry(NamedTuple):
    """Shapes made of contours made of cubic Béziers.

    A line is the cubic (a, a, b, b). A closed contour's last segment ends where its first begins.
    """

    segments: Array  # (segments, 4, 2) float64
    contour_starts: Array  # (contours + 1,) int64, into segments
    closed: Array  # (contours,) bool
    shape_starts: Array  # (shapes + 1,) int64, into contours

    @property
    def shapes(self) -> int:
        return len(self.shape_starts) - 1

    def shape(self, index: int) -> "Geometry":
        first, last = self.shape_starts[index : index + 2]
        starts = self.contour_starts[first : last + 1]
        segments = self.segments[starts[0] : starts[-1]]
        return Geometry(segments, starts - starts[0], self.closed[first:last], np.array([0, last - first]))

    def transformed(self, matrix: Array) -> "Geometry":
        """Apply a 3×3 affine matrix. Written out, because BLAS rounds differently from one processor to the next."""
        x, y = self.segments[..., :1], self.segments[..., 1:]
        return self._replace(segments=x * matrix[:2, 0] + y * matrix[:2, 1] + matrix[:2, 2])


def concatenate(parts: Sequence[Geometry]) -> Geometry:
    """The shapes of one or more parts, in order."""
    contour_starts, shape_starts = [0], [0]
    for part in parts:
        segments, contours = contour_starts[-1], shape_starts[-1]
        contour_starts += [segments + start for start in part.contour_starts.tolist()[1:]]
        shape_starts += [contours + start for start in part.shape_starts.tolist()[1:]]
    return Geometry(
        np.concatenate([part.segments for part in parts]),
        np.array(contour_starts),
        np.concatenate([part.closed for part in parts]),
        np.array(shape_starts),
    )


class Page(NamedTuple):
    """The original file's canvas, and the way back to it."""

    size: tuple[float, float]  # CSS pixels
    view_box: tuple[float, float, float, float]
    from_frame: Array  # 3×3 similarity, from the drawing's coordinates to the view box's


FRAME_PAGE = Page((FRAME, FRAME), (0.0, 0.0, FRAME, FRAME), np.eye(3))


@dataclass(frozen=True, eq=False)
class Drawing:
    geometry: Geometry
    paints: Array  # (shapes,) PAINT
    page: Page = FRAME_PAGE

    def transformed(self, matrix: Array) -> "Drawing":
        """Move, turn and evenly scale the drawing. It keeps its place on the page."""
        paints = self.paints.copy()
        paints["width"] *= affine.scale_of(matrix)
        page = self.page._replace(from_frame=affine.compose(self.page.from_frame, affine.inverse(matrix)))
        return Drawing(self.geometry.transformed(matrix), paints, page)

    def to_bytes(self) -> bytes:
        geometry, page = self.geometry, self.page
        counts = len(geometry.segments), len(geometry.closed), geometry.shapes
        header = _HEADER.pack(FORMAT_VERSION, *counts, *page.size, *page.view_box, *page.from_frame[:2].ravel())
        arrays = geometry.segments, geometry.contour_starts, geometry.shape_starts, geometry.closed, self.paints
        return header + b"".join(array.tobytes() for array in arrays)

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        version, segments, contours, shapes, *page = _HEADER.unpack_from(data)
        if version != FORMAT_VERSION:
            raise ValueError(f"drawing format {version} is not known to this release; upgrade vectorark")
        buffer, offset, arrays = bytearray(data), _HEADER.size, []
        layout = ("<f8", segments * 8), ("<i8", contours + 1), ("<i8", shapes + 1), ("?", contours), (PAINT, shapes)
        for dtype, count in layout:
            arrays.append(np.frombuffer(buffer, dtype, count, offset))
            offset += arrays[-1].nbytes
        points, contour_starts, shape_starts, closed, paints = arrays
        geometry = Geometry(points.reshape(-1, 4, 2), contour_starts, closed, shape_starts)
        from_frame = np.array([page[6:9], page[9:12], [0, 0, 1]])
        return cls(geometry, paints, Page(tuple(page[:2]), tuple(page[2:6]), from_frame))
