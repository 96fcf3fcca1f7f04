"""How much one file may ask for. Limits count work, never seconds, so a file is refused on every machine or on none."""

from vectorark.rejection import Reason, Rejected

MAX_BYTES = 16 * 2**20  # as stored, after decompression, and of path data once references are expanded
MAX_ELEMENTS = 50_000  # as written, and once references are expanded
MAX_DEPTH = 128  # of elements, and of references to them
MAX_SEGMENTS = 500_000
MAX_DASHES = 20_000
MAX_CUTS = 20_000  # boolean operations, for clips, masks and group opacity
MAX_SELECTOR_TESTS = 5_000_000  # CSS selectors × elements
MAX_LENGTH = 500_000  # of all contours, in frame units
MAX_COORDINATE = 1e15


class Budget:
    """A running count of one kind of work."""

    def __init__(self, limit: int, what: str) -> None:
        self.limit, self.what, self.spent = limit, what, 0.0

    def spend(self, amount: float) -> None:
        self.spent += amount
        if self.spent > self.limit:
            raise Rejected(Reason.TOO_COMPLEX, f"it needs more than {self.limit:,} {self.what}")
