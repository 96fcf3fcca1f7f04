"""Why a row is left out. The codes are stored in ledgers, so none is ever renamed."""

from enum import StrEnum


class Reason(StrEnum):
    # The file
    UNREADABLE = "unreadable"
    EMPTY_FILE = "empty-file"
    NOT_SVG = "not-svg"
    NOT_IMAGE = "not-image"
    MALFORMED_XML = "malformed-xml"
    MALFORMED_FONT = "malformed-font"
    TOO_LARGE = "too-large"
    TOO_DEEP = "too-deep"
    TOO_COMPLEX = "too-complex"

    # The picture
    BLANK = "blank"
    TEXT = "text"
    BITMAP = "bitmap"
    GRADIENT = "gradient"
    PATTERN = "pattern"
    FILTER = "filter"
    BLEND_MODE = "blend-mode"
    ANIMATION = "animation"
    EXTERNAL_REFERENCE = "external-reference"
    UNSUPPORTED_STYLE = "unsupported-style"
    BAD_GEOMETRY = "bad-geometry"
    RENDER_MISMATCH = "render-mismatch"
    POOR_FIT = "poor-fit"

    # The dataset
    DUPLICATE = "duplicate"
    NEAR_DUPLICATE = "near-duplicate"
    BENCHMARK = "benchmark"
    LICENCE = "licence"
    TAKEN_DOWN = "taken-down"
    EXCLUDED = "excluded"
    TOO_MANY_TOKENS = "too-many-tokens"
    OUTLINE_MISMATCH = "outline-mismatch"

    # The run
    CRASHED = "crashed"
    TIMED_OUT = "timed-out"
    OUT_OF_MEMORY = "out-of-memory"


class Rejected(Exception):
    """The row cannot be used: a stable code, and a sentence about this row."""

    def __init__(self, reason: Reason, detail: str) -> None:
        super().__init__(reason, detail)
        self.reason = reason
        self.detail = detail

    def __str__(self) -> str:
        return f"{self.reason}: {self.detail}"
