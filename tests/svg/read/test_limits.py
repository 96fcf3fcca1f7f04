"""Input past each limit is refused by name. Were one not, most of these would run for hours."""

import gzip

import pytest

from vectorark.rejection import Reason, Rejected
from vectorark.svg.read.limits import MAX_BYTES, MAX_DEPTH, MAX_ELEMENTS, MAX_SEGMENTS
from vectorark.svg.read.scene import read_scene

SQUARE = '<rect width="9" height="9"/>'
ZIGZAG = "M0 0" + "h1v1" * 50
DEEP, LARGE, COMPLEX = Reason.TOO_DEEP, Reason.TOO_LARGE, Reason.TOO_COMPLEX


def svg(body: str, doctype: str = "") -> bytes:
    return f'{doctype}<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100">{body}</svg>'.encode()


def entities(first: str, levels: int) -> str:
    nested = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(levels))
    return f'<!DOCTYPE svg [<!ENTITY e0 "{first}">{nested}]>'


def levels(tag: str, content: str, count: int = 9) -> str:
    """Elements that each hold `content`, in which NEXT names the next one."""
    return "".join(f'<{tag} id="a{n}">{content.replace("NEXT", f"#a{n + 1}")}</{tag}>' for n in range(count))


def nested(depth: int) -> str:
    return "<g>" * depth + SQUARE + "</g>" * depth


def styled(sheet: str, body: str = SQUARE) -> bytes:
    return svg(f"<style>{sheet}</style>{body}")


DOUBLING = "".join(f"--a{n + 1}:var(--a{n}) var(--a{n});" for n in range(40))
PAST = {
    "bytes": (lambda: svg(" " * MAX_BYTES), LARGE),
    "bytes once decompressed": (lambda: gzip.compress(svg(" " * MAX_BYTES), 1), LARGE),
    "entities of text": (lambda: svg("<title>&e9;</title>", entities("ha", 9)), LARGE),
    "entities of elements": (lambda: svg("&e9;", entities("<g/>", 9)), LARGE),
    "elements": (lambda: svg("<g/>" * MAX_ELEMENTS), COMPLEX),
    "attributes": (lambda: svg("<g " + " ".join(f'a{n}=""' for n in range(1000)) + "/>"), COMPLEX),
    "nesting": (lambda: svg(nested(MAX_DEPTH)), DEEP),
    "nesting past the parser's own limit": (lambda: svg(nested(5000)), DEEP),
    "a chain of uses": (lambda: svg(levels("g", '<use href="NEXT"/>', 500)), DEEP),
    "uses": (lambda: svg(levels("g", '<use href="NEXT"/>' * 10)), COMPLEX),
    "clips": (lambda: svg(levels("clipPath", '<circle r="9" clip-path="url(NEXT)"/>' * 10)), COMPLEX),
    "masks": (lambda: svg(levels("mask", '<circle r="9" style="mask:url(NEXT)"/>' * 10)), COMPLEX),
    "masks by variable": (
        lambda: svg(levels("mask", '<circle r="9" style="--m:url(NEXT);mask:var(--m)"/>' * 10)),
        COMPLEX,
    ),
    "markers": (lambda: svg(levels("marker", f'<g marker-mid="url(NEXT)"><path d="{ZIGZAG}"/></g>', 5)), COMPLEX),
    "segments": (lambda: svg(f'<path d="M0 0{"h1v1" * MAX_SEGMENTS}"/>'), COMPLEX),
    "points": (lambda: svg(f'<polygon points="{"1 2 3 4 " * MAX_SEGMENTS}"/>'), COMPLEX),
    "segments by use": (lambda: svg(f'<path id="p" d="{ZIGZAG * 100}"/>' + '<use href="#p"/>' * 100), COMPLEX),
    "dashes": (lambda: svg('<path d="M0 0H99" stroke="red" stroke-dasharray="1e-6"/>'), COMPLEX),
    "a list": (lambda: svg(f'<g transform="{"scale(1)" * 10_000}"/>'), COMPLEX),
    "overlaps": (lambda: svg(f'<g opacity=".5">{SQUARE * 2000}</g>'), COMPLEX),
    "CSS": (lambda: styled("a{b:c}" * 100_000), COMPLEX),
    "selectors": (lambda: styled("a," * 30_000 + "a{b:c}"), COMPLEX),
    "selector tests": (lambda: styled("[a]{b:c}" * 500, "<g/>" * 5000), COMPLEX),
    "one selector's search": (lambda: styled(f"x {'g ' * 12}{{fill:red}}", nested(100)), COMPLEX),
    "CSS brackets": (lambda: styled(f"a{{b:{'(' * 10_000}}}"), DEEP),
    "variables": (lambda: svg(f'<g style="--a0:x;{DOUBLING}fill:var(--a40)"/>'), LARGE),
}


@pytest.mark.parametrize(("make", "reason"), PAST.values(), ids=PAST)
def test_input_past_a_limit_is_refused(make, reason):
    with pytest.raises(Rejected) as rejection:
        read_scene(make())
    assert rejection.value.reason is reason


def test_the_deepest_nesting_allowed_is_read():
    groups = '<g opacity=".99" style="transform:scale(1);transform-box:fill-box">' * (MAX_DEPTH - 2)
    assert len(read_scene(svg(groups + SQUARE + "</g>" * (MAX_DEPTH - 2))).layers) == 1


def test_a_class_for_each_of_thousands_of_shapes_is_within_the_limits():
    sheet = "".join(f".c{n}{{fill:#{n:06x}}}" for n in range(3000))
    layers = read_scene(styled(sheet, "".join(f'<circle class="c{n}" r="9"/>' for n in range(3000)))).layers
    assert [layer.fill[1] * 256 + layer.fill[2] for layer in layers] == list(range(3000))


def test_an_embedded_font_does_not_count_as_css():
    font = f"@font-face{{src:url(data:font/woff;base64,{'A' * 2**20})}}"
    assert read_scene(styled(font + "rect{fill:red}")).layers[0].fill == (255, 0, 0, 1)
