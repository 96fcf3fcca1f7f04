"""Match CSS selectors against a tree, counting the work: one selector can search exponentially many ancestors."""

from collections.abc import Iterator
from typing import Any

import cssselect2

from vectorark.rejection import Reason, Rejected
from vectorark.svg.read.declarations import Declaration
from vectorark.svg.read.document import Element
from vectorark.svg.read.limits import MAX_SELECTOR_TESTS, Budget

_NO_NAMESPACES = {"svg": "", "xlink": ""}  # the tree has none left


class Selectors:
    def __init__(self) -> None:
        self._matcher = _Matcher()
        self._scans_siblings = 0

    def add(self, prelude: str, declarations: list[Declaration]) -> None:
        try:
            compiled = cssselect2.compile_selector_list(prelude, _NO_NAMESPACES)
        except (cssselect2.SelectorError, StopIteration):
            return  # a browser drops the rule too
        except (RecursionError, SyntaxError, MemoryError):
            raise Rejected(Reason.TOO_DEEP, f"the selector {prelude[:80]!r} is nested too deep") from None
        self._scans_siblings += prelude.count("-of-type")
        for selector in compiled:
            if selector.pseudo_element is None:
                self._matcher.add_selector(selector, declarations)

    def match(self, root: Element) -> dict[Element, list[Declaration]]:
        """Each element's declarations, from the weakest rule to the strongest."""
        matched, budget = {}, self._matcher.budget
        tree = _Wrapper.from_xml_root(root)
        tree.budget = budget
        for wrapper in tree.iter_subtree():
            budget.spend(self._scans_siblings * len(wrapper.etree_siblings) / 4)
            declarations = [declaration for *_, block in self._matcher.match(wrapper) for declaration in block]
            budget.spend(len(declarations))
            matched[wrapper.etree_element] = declarations
        return matched


class _Matcher(cssselect2.Matcher):
    def __init__(self) -> None:
        super().__init__()
        self.budget = Budget(MAX_SELECTOR_TESTS, "selector tests")

    def add_relevant_selectors(self, element: Any, selectors: list, relevant_selectors: list) -> None:
        self.budget.spend(len(selectors))
        super().add_relevant_selectors(element, selectors, relevant_selectors)


class _Wrapper(cssselect2.ElementWrapper):
    budget: Budget

    @property
    def ancestors(self) -> Iterator["_Wrapper"]:
        return self._chain("parent")

    @property
    def previous_siblings(self) -> Iterator["_Wrapper"]:
        return self._chain("previous")

    def _chain(self, link: str) -> Iterator["_Wrapper"]:
        wrapper = self
        while (wrapper := getattr(wrapper, link)) is not None:
            self.budget.spend(1)
            yield wrapper

    def iter_children(self) -> Iterator["_Wrapper"]:
        for child in super().iter_children():
            child.budget = self.budget
            self.budget.spend(4)  # making a wrapper is the slowest step
            yield child
