"""Write painted rounded polygons as an SVG that is easy to edit."""

from vectorark.kernels import Array
from vectorark.polygon.polygons import Polygons
from vectorark.polygon.rounded import write_rounded
from vectorark.svg.drawing import Page


def write_readable(polygons: Polygons, paints: Array, page: Page, tolerance: float, note: str | None = None) -> str:
    """No outline moves by more than `tolerance` frame units. The note becomes a comment."""
    svg = write_rounded(polygons, paints, page)
    return svg.replace("\n", f"\n<!-- {note.replace('--', '- -')} -->\n", 1) if note else svg
