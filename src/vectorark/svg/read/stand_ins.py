"""Text and bitmaps cannot be represented. Each gets a generous box, and rejects the row unless that box is hidden."""

from collections.abc import Iterator, Mapping

from vectorark.rejection import Reason, Rejected
from vectorark.svg.layers import Layer
from vectorark.svg.read.context import BARE, Context
from vectorark.svg.read.document import Element
from vectorark.svg.read.lengths import parse_length
from vectorark.svg.read.painting import STAND_IN
from vectorark.svg.read.pathdata import parse_path
from vectorark.svg.read.shapes import rectangle_data

UNREPRESENTABLE = ("text", "image", "foreignObject")
_UNPAINTED = "none", (0, 0, 0, 0)
_UNKNOWN_SIZE = "1e5"


def stand_in(element: Element, context: Context) -> list[Layer]:
    if element.tag == "text":
        spans = list(_spans(element, context))
        content = " ".join(word for span, inner in spans if _shows(inner) for word in (span.text or "").split())
    else:
        content = (element.get("href", "") if element.tag == "image" else element.text or "").strip()
    if not content or (element.tag != "text" and context.style["visibility"] != "visible"):
        return []
    if element.tag == "image":
        detail = "it embeds a picture" if content.startswith("data:") else f"it shows {content[:80]!r}"
        blocker = Rejected(Reason.BITMAP, detail)
    else:
        blocker = Rejected(Reason.TEXT, f"it has live text, {content[:40]!r}; convert that to paths")
    data = _text_box(spans) if element.tag == "text" else _box(element.attrib, context)
    return [Layer(parse_path(data).transformed(context.matrix), STAND_IN, blocker=blocker)] if data else []


def _spans(span: Element, context: Context) -> Iterator[tuple[Element, Context]]:
    yield span, context
    for child in span:
        if child.tag in ("tspan", "textPath", "a") and child.get("display") != "none":
            yield from _spans(child, context.styled(child.attrib))


def _shows(context: Context) -> bool:
    style = context.style
    painted = any(style[part] not in _UNPAINTED and style[f"{part}-opacity"] for part in ("fill", "stroke"))
    return (painted or BARE in style) and style["visibility"] == "visible" and style["font-size"] > 0


def _box(attributes: Mapping[str, str], context: Context) -> str:
    x, y = context.length(attributes, "x"), context.length(attributes, "y")
    return rectangle_data(x, y, *(context.length(attributes, side, _UNKNOWN_SIZE) for side in ("width", "height")))


def _text_box(spans: list[tuple[Element, Context]]) -> str:
    """Room for every letter to be two em wide, running either way from any anchor, and for two em above and below."""
    (text, context), far = spans[0], float(_UNKNOWN_SIZE)
    anchors = [span.attrib for span, _ in spans if span is text or "x" in span.attrib or "y" in span.attrib]
    moved = any(span.tag == "textPath" or {"dx", "dy", "textLength"} & set(span.attrib) for span, _ in spans)
    if moved or not all(parse_length(anchor.get(axis, "0")) for anchor in anchors for axis in "xy"):
        across = down = far
    else:
        down = 2 * max(inner.style["font-size"] for _, inner in spans)
        across = down * (1 + sum(len(span.text or "") for span, _ in spans))
        down = across if context.style["writing-mode"].startswith(("tb", "vertical", "sideways")) else down
    xs, ys = (
        [context.length(anchor, axis) for anchor in anchors if anchor is anchors[0] or axis in anchor] for axis in "xy"
    )
    return rectangle_data(
        min(xs) - across, min(ys) - down, max(xs) - min(xs) + 2 * across, max(ys) - min(ys) + 2 * down
    )
