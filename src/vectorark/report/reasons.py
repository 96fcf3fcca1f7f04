"""What each reason for a rejection means, and what to do about it."""

from vectorark.rejection import Reason

_QUARANTINE = "If it happened twice, the row is listed in quarantine/; delete its line to try again."

EXPLANATIONS: dict[str, str] = {
    Reason.UNREADABLE: "The bytes could not be read: a link, a damaged or encrypted member, or a broken line.",
    Reason.EMPTY_FILE: "The file or the table's cell is empty.",
    Reason.NOT_SVG: "It is another kind of file. Notes and previews that lie among the drawings end here.",
    Reason.NOT_IMAGE: "It is not an image that can be decoded.",
    Reason.MALFORMED_XML: "The XML is broken, often because the file was cut short. A browser would refuse it too.",
    Reason.MALFORMED_FONT: "The font, or this glyph of it, could not be read.",
    Reason.TOO_LARGE: "It is over 16 MiB, or would be once unpacked or expanded.",
    Reason.TOO_DEEP: "Its elements or references are nested too deeply to follow.",
    Reason.TOO_COMPLEX: "It asks for more elements, segments or other work than one file is allowed.",
    Reason.BLANK: "Nothing shows on the page.",
    Reason.TEXT: "It has live text, whose look depends on the fonts at hand. Convert the text to paths to keep it. "
    "These pictures leave the text out.",
    Reason.BITMAP: "It shows a bitmap, which no polygon can stand for.",
    Reason.GRADIENT: "A gradient changes the picture, and every shape in the dataset has one flat colour.",
    Reason.PATTERN: "A shape is painted with a pattern, and every shape in the dataset has one flat colour.",
    Reason.FILTER: "A filter, such as a blur or a shadow, changes the picture.",
    Reason.BLEND_MODE: "Its shapes mix by a blend mode, which flat paint cannot reproduce.",
    Reason.ANIMATION: "It is animated, so it has no one picture.",
    Reason.EXTERNAL_REFERENCE: "It draws on another file or URL, which is never read. Put that part into the file.",
    Reason.UNSUPPORTED_STYLE: "It uses CSS that depends on the viewer, or that cannot be evaluated.",
    Reason.BAD_GEOMETRY: "Its numbers are too large to draw reliably.",
    Reason.RENDER_MISMATCH: "Once flattened, it did not look like an independent render of the original.",
    Reason.POOR_FIT: "No rounded polygons were found that keep within polygonise.tolerance of the drawing.",
    Reason.DUPLICATE: "Another row has the same shapes, colour aside, and took its place.",
    Reason.NEAR_DUPLICATE: "It is nearly the same as a validation, test or benchmark row. Training on it would leak.",
    Reason.BENCHMARK: "Its source is a benchmark, which is scored on and never trained on.",
    Reason.LICENCE: "The licences section of params.yaml does not allow it.",
    Reason.TAKEN_DOWN: "It is on the takedown list, or is a copy of a drawing that is. It is never pictured.",
    Reason.EXCLUDED: "One of this project's own stages left it out.",
    Reason.TOO_MANY_TOKENS: "Its polygon text is longer than curate.max_tokens. A text is never cut.",
    Reason.OUTLINE_MISMATCH: "Not even a clean trace matches the drawing, so its outline would mislead the model.",
    Reason.CRASHED: f"Working on it raised an unexpected error or ended the process. {_QUARANTINE}",
    Reason.TIMED_OUT: f"It took longer than engine.row_seconds. {_QUARANTINE}",
    Reason.OUT_OF_MEMORY: f"It took more memory than engine.row_megabytes. {_QUARANTINE}",
}
