"""Finding CSS functions, and their arguments, in a value."""

import re
from collections.abc import Callable

from vectorark.rejection import Reason, Rejected
from vectorark.svg.read.limits import MAX_VALUE

_PUNCTUATION = re.compile(r"[(),]")


def check_length(text: str) -> None:
    """Each substitution copies the value, and can make it longer."""
    if len(text) > MAX_VALUE:
        raise Rejected(Reason.TOO_LARGE, f"a computed CSS value has more than {MAX_VALUE:,} characters")


def closing_bracket(text: str, start: int) -> int:
    """Where the bracket that opened just before `start` closes; the end of the text if it never does."""
    depth = 1
    for mark in _PUNCTUATION.finditer(text, start):
        if not (depth := depth + (mark[0] == "(") - (mark[0] == ")")):
            return mark.start()
    return len(text)


def split_arguments(text: str) -> list[str]:
    """Split at the commas that are in no bracket."""
    arguments, start, depth = [], 0, 0
    for mark in _PUNCTUATION.finditer(text):
        depth += (mark[0] == "(") - (mark[0] == ")")
        if mark[0] == "," and not depth:
            arguments.append(text[start : mark.start()].strip())
            start = mark.end()
    return [*arguments, text[start:].strip()]


def replace_calls(text: str, opening: re.Pattern[str], evaluate: Callable[[str, list[str]], str]) -> str:
    """Replace each call, innermost first. `opening` matches a name, as its group, and the bracket after it."""
    for match in reversed(list(opening.finditer(text))):
        check_length(text)
        end = closing_bracket(text, match.end())
        value = evaluate(match[1].lower(), split_arguments(text[match.end() : end]))
        text = text[: match.start()] + value + text[end + 1 :]
    return text
