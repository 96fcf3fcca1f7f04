"""The 128 page: the frame of every scene and of every SVG that the model writes."""

from collections.abc import Iterable

from vectorark.kernels import Array
from vectorark.metrics.protocols import OURS
from vectorark.metrics.rasters import drawn
from vectorark.model.readable.params import PAGE

PROTOCOL = OURS._replace(size=PAGE)


def page(elements: Iterable[str]) -> str:
    body = "".join(f"  {element}\n" for element in elements)
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {PAGE} {PAGE}">\n{body}</svg>\n'


def hex_colour(shares: Iterable[float]) -> str:
    return "#" + bytes(round(255 * share) for share in shares).hex()


def picture_of(svg: str) -> Array:
    """By resvg, on white."""
    return drawn(svg.encode(), PROTOCOL)
