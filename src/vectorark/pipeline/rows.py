"""The columns that the data stages read and write. A row function's annotations name one type of each kind."""

from typing import NamedTuple


class Original(NamedTuple):
    original: bytes


class Normalised(NamedTuple):
    drawing: bytes  # Drawing.to_bytes()


class Polygonised(NamedTuple):
    polygons: str
    primitives: int
    fit_error: float


class Fitted(NamedTuple):
    """What curate and render read."""

    sha256: str
    drawing: bytes
    polygons: str
    primitives: int
    fit_error: float


class Curated(NamedTuple):
    tier: str
    split: str
    tokens: int
    signature: str  # equal for duplicates
    fingerprint: bytes  # close for near-duplicates


class Fingerprinted(NamedTuple):
    fingerprint: bytes


class Image(NamedTuple):
    """As `datasets` stores one."""

    bytes: bytes
    path: str | None = None


class Paint(NamedTuple):
    fill: str | None  # "#rrggbbaa"
    stroke: str | None
    width: float
    cap: str
    join: str
    miter_limit: float


class Recipe(NamedTuple):
    seed: int
    rotation: float
    scale: float
    resolution: int
    blur: float


class Example(NamedTuple):
    """A row of the dataset, less its identity and tier."""

    image: Image
    polygons: str
    svg: str
    view: Recipe
    paints: list[Paint]
    transform: list[float]


class Rendered(NamedTuple):
    views: list[Example]
