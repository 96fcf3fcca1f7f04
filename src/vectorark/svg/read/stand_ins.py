"""Text and bitmaps cannot be represented. Each gets a generous box, and rejects the row unless that box is hidden."""

from collections.abc import Mapping

from vectorark.rejection import Reason, Rejected
from vectorark.svg.layers import Layer
from vectorark.svg.read.context import Context
from vectorark.svg.read.document import Element
from vectorark.svg.read.lengths import parse_length
from vectorark.svg.read.painting import STAND_IN
from vectorark.svg.read.pathdata import parse_path
from vectorark.svg.read.shapes import rectangle_data

UNREPRESENTABLE = ("text", "image", "foreignObject")
_UNKNOWN_SIZE = "1e5"


def stand_in(element: Element, context: Context) -> list[Layer]:
    if element.tag == "image":
        target = element.get("href", "").strip()
        if not target:
            return []
        blocker = Rejected(
            Reason.BITMAP, "it embeds a picture" if target.startswith("data:") else f"it shows {target[:80]!r}"
        )
    else:
        words = " ".join((element.text or "").split())
        if not words or (not len(element) and context.style["fill"] == context.style["stroke"] == "none"):
            return []
        blocker = Rejected(Reason.TEXT, f"it has live text, {words[:40]!r}; convert that to paths")
    if context.style["visibility"] != "visible" and not len(element):
        return []
    data = _text_box(element, context) if element.tag == "text" else _box(element.attrib, context)
    return [Layer(parse_path(data).transformed(context.matrix), STAND_IN, blocker=blocker)] if data else []


def _box(attributes: Mapping[str, str], context: Context) -> str:
    x, y = context.length(attributes, "x"), context.length(attributes, "y")
    return rectangle_data(x, y, *(context.length(attributes, side, _UNKNOWN_SIZE) for side in ("width", "height")))


def _text_box(text: Element, context: Context) -> str:
    """Room for every letter to be two em wide, running any way from any anchor."""
    spans = list(text.iter())
    anchors = [span.attrib for span in spans if span is text or "x" in span.attrib or "y" in span.attrib]
    moved = any(span.tag == "textPath" or {"dx", "dy", "textLength"} & set(span.attrib) for span in spans)
    if moved or not all(parse_length(anchor.get(axis, "0")) for anchor in anchors for axis in "xy"):
        reach = float(_UNKNOWN_SIZE)
    else:
        reach = 2 * (len(text.text) + 1) * max(context.styled(span.attrib).style["font-size"] for span in spans)
    xs, ys = ([context.length(anchor, axis) for anchor in anchors] for axis in "xy")
    return rectangle_data(
        min(xs) - reach, min(ys) - reach, max(xs) - min(xs) + 2 * reach, max(ys) - min(ys) + 2 * reach
    )
