"""Show text that came from users, such as a file's name, without letting it act on the terminal or the page."""

import re


def printable(text: object) -> str:
    """One line, with control characters, escape sequences and direction marks written out as in Python."""
    return "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in str(text))


def plain_markdown(text: object) -> str:
    """For a table's cell or the middle of a line."""
    return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", printable(" ".join(str(text).split())))
