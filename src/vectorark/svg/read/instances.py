"""Give each `use` its own copy of what it shows, and fill in CSS variables, which can differ from copy to copy."""

import copy
import re
from collections.abc import Mapping

from lxml import etree

from vectorark.rejection import Reason, Rejected
from vectorark.svg.read.cascade import VARIABLE_PREFIX, declare
from vectorark.svg.read.document import Document, Element
from vectorark.svg.read.limits import MAX_BYTES, MAX_DEPTH, MAX_ELEMENTS, Budget
from vectorark.svg.read.properties import PROPERTIES, URL

_LINKS = ("clip-path", "mask", "marker-start", "marker-mid", "marker-end")
_VAR = re.compile(r"var\(\s*(--[^\s,()]+)\s*(,?)")
MAX_VALUE = 4096  # characters in a value once its variables are filled in


def check_expansion(document: Document) -> None:
    """Refuse references that multiply past the limits, before any is followed, and cut those that form a cycle."""
    links = [f"@{name}" for name in ("href", *_LINKS)]
    if not document.root.xpath(f"boolean(//*[{' or '.join(links)}])"):
        return
    sizes: dict[Element, tuple[int, int, int] | None] = {}

    def measure(element: Element, depth: int) -> tuple[int, int, int]:
        """Elements, bytes of path data and levels, from here down."""
        sizes[element] = None
        elements, data, levels = 1, len(element.get("d", "")) + len(element.get("points", "")), 0
        for name, target in [*((None, child) for child in element), *_targets(document, element)]:
            if target in sizes and sizes[target] is None:
                document.respelled = True
                if name:
                    del element.attrib[name]
                continue
            size = sizes.get(target) or (measure(target, depth + 1) if depth <= MAX_DEPTH else (0, 0, 0))
            elements, data, levels = elements + size[0], data + size[1], max(levels, size[2])
        if depth + levels > MAX_DEPTH:
            raise Rejected(Reason.TOO_DEEP, f"references are nested more than {MAX_DEPTH} deep")
        Budget(MAX_ELEMENTS, "elements once references are expanded").spend(elements)
        Budget(MAX_BYTES, "bytes of path data once references are expanded").spend(data)
        sizes[element] = elements, data, levels + 1
        return elements, data, levels + 1

    measure(document.root, 1)


def _targets(document: Document, element: Element) -> list[tuple[str | None, Element]]:
    references = {name: match[1] for name in _LINKS if (match := URL.match(element.get(name, "")))}
    if element.tag == "use":
        references["href"] = element.get("href", "").strip()
    return [(name, document.ids[id_[1:]]) for name, id_ in references.items() if id_[1:] in document.ids]


def instantiate(document: Document) -> None:
    """Needed only where one element's attributes come out differently under each `use`."""
    varies = "//@*[contains(., 'var(') or . = 'non-scaling-stroke' or name() = 'transform-box']"
    if document.root.xpath(f"boolean({varies})"):
        document.respelled = True
        originals = Document(copy.deepcopy(document.root))
        copies = etree.Element("defs")
        _resolve(document, document.root, {}, originals, copies, Budget(MAX_ELEMENTS, "copied elements"), 1)
        document.root.append(copies)


def _resolve(
    document: Document,
    element: Element,
    variables: Mapping[str, str | None],
    originals: Document,
    copies: Element,
    budget: Budget,
    depth: int,
) -> None:
    budget.spend(1)
    if depth > MAX_DEPTH:
        raise Rejected(Reason.TOO_DEEP, f"references are nested more than {MAX_DEPTH} deep")
    variables = _with_own_variables(element, variables)
    for name, value in element.items():
        if "var(" in value:
            del element.attrib[name]
            filled = _fill(value, variables)
            if name in PROPERTIES:
                declare(document, element, name, filled or "unset")
            elif filled:
                element.set(name, filled)
    for child in element:
        _resolve(document, child, variables, originals, copies, budget, depth + 1)
    if element.tag == "use" and (target := originals.ids.get(element.get("href", "").strip()[1:])) is not None:
        instance, name = copy.deepcopy(target), f"vectorark-copy-{len(document.ids)}"
        instance.set("id", name)
        for descendant in instance.iterdescendants():
            descendant.attrib.pop("id", None)
        copies.append(instance)
        document.ids[name] = instance
        element.set("href", f"#{name}")
        _resolve(document, instance, variables, originals, copies, budget, depth + 1)


def _with_own_variables(element: Element, inherited: Mapping[str, str | None]) -> Mapping[str, str | None]:
    """Variables may name one another in any order. Those left over at the end form a cycle, and are invalid."""
    pending = {
        bytes.fromhex(name.removeprefix(VARIABLE_PREFIX)).decode(): element.attrib.pop(name)
        for name in element.keys()  # noqa: SIM118
        if name.startswith(VARIABLE_PREFIX)
    }
    if not pending:
        return inherited
    variables = {**inherited, **dict.fromkeys(pending)}
    for _ in range(MAX_DEPTH):
        for name in [
            name for name, value in pending.items() if not any(used in pending for used, _ in _VAR.findall(value))
        ]:
            variables[name] = _fill(pending.pop(name), variables)
    return variables


def _fill(value: str, variables: Mapping[str, str | None]) -> str | None:
    """Replace each `var(--name, fallback)`; None if one has neither a value nor a fallback."""
    while match := _VAR.search(value):
        if len(value) > MAX_VALUE:
            raise Rejected(Reason.TOO_LARGE, f"CSS variables make a value of more than {MAX_VALUE:,} characters")
        end, depth = match.end(), 1
        while end < len(value) and (depth := depth + {"(": 1, ")": -1}.get(value[end], 0)):
            end += 1
        replacement = variables.get(match[1]) or (value[match.end() : end].strip() if match[2] else None)
        if replacement is None:
            return None
        value = value[: match.start()] + replacement + value[end + 1 :]
    return None if "var(" in value else value
