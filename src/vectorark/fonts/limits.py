"""Which files are fonts, and how much one may ask for. As with SVG, limits count work and never seconds."""

from collections.abc import Iterator
from contextlib import contextmanager

from vectorark.rejection import Reason, Rejected
from vectorark.svg.read.limits import Budget

FONT_SUFFIXES = (".ttf", ".otf", ".ttc", ".otc")
MAX_FONT_BYTES = 128 * 2**20
MAX_FACES = 256  # of a collection
MAX_NAMES = 8192
MAX_CHARACTERS = 200_000  # in a character map, chosen or not
MAX_ENTRIES = 2**20  # the glyphs and subroutines of a CFF2 table
MAX_NESTING = 16  # of components, and of subroutines
MAX_GLYPH_STEPS = 100_000  # a step is a point, a component, a byte of a charstring or a character of the map


def is_font(path: str) -> bool:
    return path.lower().endswith(FONT_SUFFIXES)


def file_budget(size: int) -> Budget:
    """Glyphs share components and subroutines, so a small file could otherwise ask for hours."""
    return Budget(2_000_000 + 32 * size, "steps for the whole file")


@contextmanager
def parsing(what: str) -> Iterator[None]:
    """fontTools has no error of its own for damage: a bad table raises whatever it happens to."""
    try:
        yield
    except (Rejected, MemoryError):
        raise
    except Exception as error:
        cause = " ".join(f"{type(error).__name__} {error}".split())[:200]
        raise Rejected(Reason.MALFORMED_FONT, f"{what} cannot be read: {cause}") from None
