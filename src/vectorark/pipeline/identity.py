"""What follows from an original's hash alone. Changing any of it would move rows in every dataset ever built."""

import hashlib
from itertools import count

_HELD_OUT_PERCENT = 5


def split_of(sha256: str) -> str:
    """5% test, 5% validation and 90% train."""
    percentile = int(sha256[:8], 16) * 100 >> 32
    return "test" if percentile < _HELD_OUT_PERCENT else "validation" if percentile < 2 * _HELD_OUT_PERCENT else "train"


def split_of_family(family: str) -> str:
    return split_of(hashlib.sha256(family.encode()).hexdigest())


def placed_in(split: str, svg: bytes) -> bytes:
    """The SVG with the first numbered comment that puts its hash in `split`; a held-out one takes about 20 tries.

    So rows that must stay together do, and a row's split still follows from its hash alone.
    """
    numbered = (b"%s<!--%d-->\n" % (svg, number) for number in count())
    return next(data for data in numbered if split_of(hashlib.sha256(data).hexdigest()) == split)


def view_seed(sha256: str, seed: int, view: int) -> int:
    """48 bits, which survive a trip through JSON."""
    return int.from_bytes(hashlib.sha256(f"{sha256} {seed} {view}".encode()).digest()[:6])
