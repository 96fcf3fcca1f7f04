"""What the dataset's card and its Croissant metadata say about it."""

from vectorark.tables.card import About, Column

_TEXT, _WHOLE, _NUMBER = "sc:Text", "sc:Integer", "sc:Float"
_VIEW = {"seed": _WHOLE, "rotation": _NUMBER, "scale": _NUMBER, "resolution": _WHOLE, "blur": _NUMBER}
_PAINT = {"fill": _TEXT, "stroke": _TEXT, "width": _NUMBER, "cap": _TEXT, "join": _TEXT, "miter_limit": _NUMBER}

ABOUT = About(
    title="Outlines and their rounded polygons",
    summary="A dataset for image vectorization, built by vectorark. Each row is one view of a drawing: its traced "
    "outline, the text that a model should write for it, and the same drawing in colour.",
    changes="The drawings were changed: flattened, fitted to a square, rewritten as polygons and traced. "
    "Some training views are also turned or scaled.",
    columns={
        "id": Column(_TEXT, "Names the drawing. Its views share it."),
        "sha256": Column(_TEXT, "The hash of the original file."),
        "source": Column(_TEXT, "The collection that the drawing came from."),
        "path": Column(_TEXT, "The original's path or key in its source."),
        "licence": Column(_TEXT, "The licence of the original, and of this row."),
        "tier": Column(_TEXT, "Easy, medium or hard, by the count of lines and arcs."),
        "image": Column("sc:ImageObject", "The outline, as a PNG; or the picture itself, if built with colour input."),
        "polygons": Column(_TEXT, "The target text, one line for each shape."),
        "svg": Column(_TEXT, "The normalised drawing, posed as the view is."),
        "view": Column(_VIEW, "The view's seed, rotation, scale, resolution and blur."),
        "paints": Column(_PAINT, "The fill and stroke of each shape.", repeated=True),
        "transform": Column(_NUMBER, "An SVG matrix, from the view back to the original's user units.", repeated=True),
    },
)
