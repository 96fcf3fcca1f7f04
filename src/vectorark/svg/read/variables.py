"""CSS variables."""

import json
import re
from collections import ChainMap
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from typing import TypeAlias

from vectorark.svg.read.document import Document, Element
from vectorark.svg.read.functions import check_length, closing_bracket
from vectorark.svg.read.spelling import declare

Variables: TypeAlias = ChainMap[str, str | None]  # None for one that is invalid

# One attribute holds an element's variables, so that its copies have them. A file's own attributes have no namespace.
_OWN = "{vectorark}variables"
_VAR = re.compile(r"var\(\s*(--[^\s,()]+)\s*(,?)")


def set_variables(element: Element, variables: dict[str, str]) -> None:
    element.set(_OWN, json.dumps(variables))


def fill_variables(document: Document, element: Element, inherited: Variables) -> Variables:
    """Replace the variables in an element's attributes, and return those that its children see."""
    variables = _with_own(element, inherited)
    for name, value in element.items():
        if "var(" in value and name not in ("id", "class", "href"):
            del element.attrib[name]
            document.respelled = True
            declare(document, element, name, _fill(value, variables) or "unset")
    return variables


def _with_own(element: Element, inherited: Variables) -> Variables:
    """Variables may name one another in any order. Those in a cycle are invalid."""
    own = json.loads(element.attrib.pop(_OWN, "{}"))
    own = {name: value for name, value in own.items() if value not in ("inherit", "unset")}
    if not own:
        return inherited
    variables = inherited.new_child(dict.fromkeys(own))
    order = TopologicalSorter({name: [used for used, _ in _VAR.findall(value)] for name, value in own.items()})
    with suppress(CycleError):  # what does not depend on the cycle can still be sorted
        order.prepare()
    while ready := order.get_ready():
        for name in ready:
            if own.get(name, "initial") != "initial":
                variables[name] = _fill(own[name], variables) if "var(" in own[name] else own[name]
        order.done(*ready)
    return variables


def _fill(value: str, variables: Variables) -> str | None:
    """Replace each `var(--name, fallback)`; None if one has neither a value nor a fallback."""
    while match := _VAR.search(value):
        check_length(value)
        end = closing_bracket(value, match.end())
        replacement = variables.get(match[1]) or (value[match.end() : end].strip() if match[2] else None)
        if replacement is None:
            return None
        value = value[: match.start()] + replacement + value[end + 1 :]
    check_length(value)
    return None if "var(" in value else value
