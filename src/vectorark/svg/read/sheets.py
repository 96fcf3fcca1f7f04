"""CSS text into declarations, and style sheets into the declarations of each element."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import cssselect2
import tinycss2

from vectorark.rejection import Reason, Rejected
from vectorark.svg.read.document import Document, Element
from vectorark.svg.read.limits import MAX_DEPTH, MAX_SELECTOR_TESTS, Budget

_RESVG_SELECTORS = re.compile(r"[\w\s.#,>*-]*")
_MEDIA = {"": True, "all": True, "screen": True, "print": False, "speech": False}
_MEDIA |= {"(prefers-color-scheme:light)": True, "(prefers-color-scheme:dark)": False, "(forced-colors:active)": False}
_MEDIA |= {"(prefers-reduced-motion)": False, "(prefers-reduced-motion:reduce)": False}
_SHORTHANDS = {"marker": ("marker-start", "marker-mid", "marker-end"), "background": ("background-color",)}
_SHORTHANDS |= {"mask-image": ("mask",), "animation-name": ("animation",)}


class Declaration(NamedTuple):
    name: str
    value: str
    important: bool


@lru_cache(maxsize=1024)
def parse_style(text: str) -> tuple[Declaration, ...]:
    return tuple(_declarations(text))


def _declarations(block: Any) -> Iterator[Declaration]:
    for node in tinycss2.parse_blocks_contents(block, skip_comments=True, skip_whitespace=True):
        if node.type == "declaration":
            name, value = node.name if node.name.startswith("--") else node.lower_name, _text(node.value)
            yield from (Declaration(longhand, value, node.important) for longhand in _SHORTHANDS.get(name, (name,)))
        elif node.type != "error" and not isinstance(block, str):
            raise Rejected(Reason.UNSUPPORTED_STYLE, "nested CSS rules are not evaluated")


def _text(tokens: list) -> str:
    try:
        return tinycss2.serialize(token for token in tokens if token.type not in ("comment", "error")).strip()
    except RecursionError:
        raise Rejected(Reason.TOO_DEEP, "CSS brackets are nested too deep") from None


def _media_applies(queries: str) -> bool:
    """Whether a media query list holds on a light screen."""
    for query in queries.lower().split(","):
        negated = query.strip().startswith("not ")
        terms = [_MEDIA.get("".join(term.split())) for term in re.sub(r"^\s*(not|only) ", "", query).split(" and ")]
        if False not in terms and None in terms:
            raise Rejected(Reason.UNSUPPORTED_STYLE, f"@media {query.strip()[:80]} depends on the viewer")
        if all(terms) != negated:
            return True
    return False


def _rules(document: Document, sheet: Any, depth: int = 0) -> Iterator[Any]:
    if depth > MAX_DEPTH:
        raise Rejected(Reason.TOO_DEEP, f"CSS rules are nested more than {MAX_DEPTH} deep")
    for rule in tinycss2.parse_stylesheet(sheet, skip_comments=True, skip_whitespace=True):
        if rule.type == "qualified-rule":
            yield rule
        elif rule.type == "at-rule":
            document.respelled = True
            keyword, prelude = rule.lower_at_keyword, _text(rule.prelude)
            if keyword == "media" and _media_applies(prelude):
                yield from _rules(document, rule.content or [], depth + 1)
            elif keyword == "import" and "font" not in prelude.lower():
                raise Rejected(Reason.EXTERNAL_REFERENCE, f"it imports {prelude[:80]}, which is never read")
            elif keyword in ("supports", "layer", "container", "scope", "property"):
                raise Rejected(Reason.UNSUPPORTED_STYLE, f"@{keyword} is not evaluated")


def match_sheets(document: Document) -> dict[Element, list[Declaration]]:
    """What the document's style sheets declare for each element, from the weakest rule to the strongest."""
    matcher, selectors = cssselect2.Matcher(), 0
    for sheet in document.root.iter("style"):
        document.respelled |= "media" in sheet.attrib
        if sheet.get("type", "").strip().lower() not in ("", "text/css") or not _media_applies(sheet.get("media", "")):
            continue
        for rule in _rules(document, sheet.text or ""):
            prelude, declarations = _text(rule.prelude), list(_declarations(rule.content))
            document.respelled |= not _RESVG_SELECTORS.fullmatch(prelude)
            try:
                compiled = cssselect2.compile_selector_list(prelude)
            except cssselect2.SelectorError:
                continue  # a browser drops the rule too
            except (RecursionError, SyntaxError, MemoryError):
                raise Rejected(Reason.TOO_DEEP, f"the selector {prelude[:80]!r} is nested too deep") from None
            for selector in compiled:
                if selector.pseudo_element is None:
                    matcher.add_selector(selector, declarations)
                    selectors += 1
    if not selectors:
        return {}
    Budget(MAX_SELECTOR_TESTS, "selector tests").spend(selectors * document.root.xpath("count(//*)"))
    return {
        wrapper.etree_element: [declaration for *_, block in matcher.match(wrapper) for declaration in block]
        for wrapper in cssselect2.ElementWrapper.from_xml_root(document.root).iter_subtree()
    }
