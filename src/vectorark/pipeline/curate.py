"""What makes two drawings duplicates, and how hard one is."""

import hashlib

from vectorark.kernels import Array
from vectorark.polygon.tiers import TIERS
from vectorark.settings import CurateParams


def tier_of(primitives: int, params: CurateParams) -> str:
    return TIERS[(primitives >= params.medium_from) + (primitives >= params.hard_from)]


def signature_of(polygons: str, paints: Array) -> str:
    """A hash of the polygon text and, shape by shape, whether it is filled and how wide its stroke is, if any."""
    shapes = zip(paints["fill"][:, 3].tolist(), paints["stroke"][:, 3].tolist(), paints["width"].tolist(), strict=True)
    marks = " ".join(f"{'f' if fill else '-'}{f'{width:.2f}' if stroke else '-'}" for fill, stroke, width in shapes)
    return hashlib.sha256(f"{marks}\n{polygons}".encode()).hexdigest()[:32]
