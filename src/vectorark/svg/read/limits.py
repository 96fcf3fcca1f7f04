"""How much one file may ask for. Limits count work, never seconds, so a file is refused on every machine or on none."""

from vectorark.rejection import Reason, Rejected

MAX_BYTES = 16 * 2**20  # as stored, after decompression, and of path data once references are expanded
MAX_ELEMENTS = 50_000  # as written, and once references are expanded
MAX_ATTRIBUTES = 256  # of one element
MAX_DEPTH = 128  # of elements, and of references to them
MAX_SEGMENTS = 500_000
MAX_DASHES = 20_000
MAX_CUTS = 40_000  # boolean operations, for clips, masks and group opacity; a large one counts as several
MAX_CSS_BYTES = 2**19  # of all style sheets, or of one `style`, embedded fonts and bitmaps aside
MAX_SELECTORS = 20_000
MAX_SELECTOR_TESTS = 1_000_000  # selectors tried, relatives searched and declarations applied
MAX_LIST = 2**16  # characters in a list of transforms, dashes or other numbers, path data and points aside
MAX_VALUE = 4096  # characters in a CSS value that has variables or arithmetic
MAX_LENGTH = 500_000  # of all contours, in frame units
MAX_COORDINATE = 1e15
MAX_REACH = 1e6  # the size of a shape that crosses the page, in shorter sides of the page


class Budget:
    """A running count of one kind of work."""

    def __init__(self, limit: int, what: str) -> None:
        self.limit, self.what, self.spent = limit, what, 0.0

    def spend(self, amount: float) -> None:
        self.foresee(amount)
        self.spent += amount

    def foresee(self, amount: float) -> None:
        """Refuse now if this much, which is certain to be spent, would pass the limit."""
        if self.spent + amount > self.limit:
            raise Rejected(Reason.TOO_COMPLEX, f"it needs more than {self.limit:,} {self.what}")
