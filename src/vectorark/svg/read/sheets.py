"""Style sheets into the declarations of each element."""

import copy
import re
from collections.abc import Iterator
from typing import Any

import tinycss2
from lxml import etree

from vectorark.rejection import Reason, Rejected
from vectorark.svg.read.copies import name_copy
from vectorark.svg.read.declarations import Declaration, bounded_css, css_text, parse_block
from vectorark.svg.read.document import Document, Element
from vectorark.svg.read.instances import check_expansion
from vectorark.svg.read.limits import MAX_CSS_BYTES, MAX_DEPTH, MAX_ELEMENTS, MAX_SELECTORS, Budget
from vectorark.svg.read.selectors import Selectors

_RESVG_SELECTORS = re.compile(r"[\w\s.#,>*-]*", re.ASCII)
_RESVG_TESTS = 100_000  # it tries every selector on every element
_STRUCTURAL = re.compile(r"[>+~:]|[^\s,]\s+[^\s,]")
_MEDIA = {"": True, "all": True, "screen": True, "print": False, "speech": False}
_MEDIA |= {"(prefers-color-scheme:light)": True, "(prefers-color-scheme:dark)": False}
_MEDIA |= {"(forced-colors:active)": False, "(forced-colors:none)": True, "(prefers-contrast:more)": False}
_MEDIA |= {"(prefers-reduced-motion)": False, "(prefers-reduced-motion:reduce)": False}
_MEDIA |= {"(prefers-reduced-motion:no-preference)": True}


def match_sheets(document: Document) -> dict[Element, list[Declaration]]:
    """What the document's style sheets declare for each element, from the weakest rule to the strongest."""
    rules = [(css_text(rule.prelude), rule.content) for sheet in _sheets(document) for rule in _rules(document, sheet)]
    if not rules:
        return {}
    Budget(MAX_SELECTORS, "CSS selectors").spend(sum(1 + prelude.count(",") for prelude, _ in rules))
    selectors = Selectors()
    for prelude, content in rules:
        document.respelled |= not _RESVG_SELECTORS.fullmatch(prelude)
        selectors.add(prelude, list(parse_block(content)))
    matched = selectors.match(document.root)
    document.respelled |= len(rules) * len(matched) > _RESVG_TESTS
    if any(_STRUCTURAL.search(prelude) for prelude, _ in rules) and document.root.xpath("boolean(//use)"):
        matched |= _match_used(document, selectors)
    return matched


def _match_used(document: Document, selectors: Selectors) -> dict[Element, list[Declaration]]:
    """What a `use` shows is a tree of its own: no selector sees the original's ancestors and siblings from it."""
    check_expansion(document)
    matched: dict[Element, list[Declaration]] = {}
    used = (document.local(use.get("href", "")) for use in document.root.iter("use"))
    targets = dict.fromkeys(target for target in used if target is not None)
    budget, copies, references = Budget(MAX_ELEMENTS, "copied elements"), etree.Element("defs"), {}
    budget.spend(sum(target.xpath("count(descendant-or-self::*)") for target in targets))
    for target in targets:
        host = etree.Element("shadow-host")  # so that the copy is not `:root`
        host.append(instance := copy.deepcopy(target))
        matched |= selectors.match(host)
        copies.append(instance)
        references[target] = name_copy(document, instance)
    document.root.append(copies)
    for use in document.root.iter("use"):
        if (target := document.local(use.get("href", ""))) in references:
            use.set("href", references[target])
    return matched


def _sheets(document: Document) -> list[str]:
    sheets, budget = [], Budget(MAX_CSS_BYTES, "bytes of CSS")
    for sheet in document.root.iter("style"):
        text = bounded_css(sheet.text or "", budget)
        document.respelled |= "media" in sheet.attrib or "<!--" in text
        if sheet.get("type", "").strip().lower() in ("", "text/css") and _media_applies(sheet.get("media", "")):
            sheets.append(text)
    return sheets


def _rules(document: Document, sheet: Any, depth: int = 0) -> Iterator[Any]:
    if depth > MAX_DEPTH:
        raise Rejected(Reason.TOO_DEEP, f"CSS rules are nested more than {MAX_DEPTH} deep")
    for rule in tinycss2.parse_stylesheet(sheet, skip_comments=True, skip_whitespace=True):
        if rule.type == "qualified-rule":
            if is_valid := all(token.type != "error" for token in rule.prelude):
                yield rule
            document.respelled |= not is_valid
        elif rule.type == "at-rule":
            document.respelled = True
            keyword, prelude = rule.lower_at_keyword, css_text(rule.prelude)
            if keyword == "media" and _media_applies(prelude):
                yield from _rules(document, rule.content or [], depth + 1)
            elif keyword == "import" and "font" not in prelude.lower():
                raise Rejected(Reason.EXTERNAL_REFERENCE, f"it imports {prelude[:80]}, which is never read")
            elif keyword in ("supports", "layer", "container", "scope", "property"):
                raise Rejected(Reason.UNSUPPORTED_STYLE, f"@{keyword} is not evaluated")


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
