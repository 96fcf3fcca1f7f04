"""The polygon grammar as an automaton: over characters, and from that over any tokenizer's tokens."""

import re
from typing import Any, NamedTuple, Self

import numpy as np

from vectorark.tables.errors import BuildError

START, FORBIDDEN = 0, -1
_END = "\0"  # the end token, as a character
_DIGITS = "0123456789"
_POLYGON_CHARACTERS = re.compile(r"[-0-9.,;~ \n]+")
_ASCII = re.compile(r"[ -~\n]+")
_STUB = re.compile(r"[;\n][^~ ;\n]+(?: [^ ;\n]+)?\Z")  # a last closed contour of one or two vertices

Moves = dict[str, dict[str, str]]


class Grammar(NamedTuple):
    """Every spelling of a valid text is allowed, so the one that the tokenizer gave the training targets is too."""

    tokens: np.ndarray  # (columns,) the ids that can ever be used; the end token is the last
    pieces: list[str]  # their texts
    following: np.ndarray  # (states, columns) the state that a token leads to, or FORBIDDEN

    @classmethod
    def of(cls, tokenizer: Any) -> Self:
        pieces = _pieces(tokenizer, _POLYGON_CHARACTERS)
        # SentencePiece puts a space before a text.
        leading = "".join(pieces.get(token, "") for token in tokenizer.encode("0", add_special_tokens=False))
        if missing := set(f"{_DIGITS}-.,;~ \n") - set(pieces.values()):
            raise BuildError(f"the tokenizer cannot spell polygon text: it has no token for {min(missing)!r}")
        pieces[tokenizer.eos_token_id] = _END
        moves = ({"space": {" ": "contour"}} if leading.startswith(" ") else {}) | _moves()
        numbers = {state: number for number, state in enumerate(moves)} | {None: FORBIDDEN}
        following = np.array([[numbers[_walk(moves, state, piece)] for piece in pieces.values()] for state in moves])
        usable = (following != FORBIDDEN).any(axis=0)
        tokens = np.array(list(pieces))[usable]
        return cls(tokens, [pieces[token] for token in tokens.tolist()], following[:, usable])

    @classmethod
    def free(cls, tokenizer: Any) -> Self:
        """For the targets that have no grammar: any printable ASCII, ending anywhere."""
        pieces = _pieces(tokenizer, _ASCII) | {tokenizer.eos_token_id: _END}
        return cls(np.array(list(pieces)), list(pieces.values()), np.full((1, len(pieces)), START))

    @property
    def end(self) -> int:
        """The end token's column."""
        return len(self.tokens) - 1

    def text(self, columns: np.ndarray) -> str:
        return "".join(self.pieces[column] for column in columns.tolist()).lstrip(" ")


def closed(text: str) -> str:
    """Make a drawing of a text that was cut off anywhere.

    It ends at its last whole vertex, as a number that is cut short is another number. A closed contour that is left
    with no area goes too. Without one whole vertex, the drawing is a dot at the origin.
    """
    ends_sharp = text.endswith(",-1") and text.count(",") % 2 == 0
    whole = text if ends_sharp else text[: max(0, *map(text.rfind, " ;\n"))]
    return _STUB.sub("", whole) or "0,0,-1"


def _moves() -> Moves:
    """A state names the field and the digits read: "y99" is two digits of a y. The first one starts.

    Numbers have up to three digits and two decimals, since a round vertex may lie a frame's width outside the frame.
    """
    moves: Moves = {"contour": {}}
    after_vertex = {" ": "x", ";": "contour", "\n": "contour", _END: "end"}
    for field, leave in ("x", {",": "y"}), ("y", {",": "d"}), ("d", after_vertex):
        first = dict.fromkeys(_DIGITS, f"{field}9") | {"0": f"{field}999"}
        whole = leave | {".": f"{field}."}
        moves |= {
            field: first | {"-": f"{field}-"},
            f"{field}-": {"1": "d.99"} if field == "d" else first,
            f"{field}9": whole | dict.fromkeys(_DIGITS, f"{field}99"),
            f"{field}99": whole | dict.fromkeys(_DIGITS, f"{field}999"),
            f"{field}999": whole,
            f"{field}.": dict.fromkeys(_DIGITS, f"{field}.9"),
            f"{field}.9": leave | dict.fromkeys(_DIGITS, f"{field}.99"),
            f"{field}.99": leave,
        }
    return moves | {"contour": moves["x"] | {"~": "x"}, "end": {}}


def _walk(moves: Moves, state: str, piece: str) -> str | None:
    for character in piece:
        if character not in moves[state]:
            return None
        state = moves[state][character]
    return state


def _pieces(tokenizer: Any, characters: re.Pattern[str]) -> dict[int, str]:
    """The text of each token that holds only these characters.

    Each is decoded after a digit, because some tokenizers drop the space that begins a text.
    """
    digit = tokenizer.encode("0", add_special_tokens=False)[-1]
    tokens = sorted(set(tokenizer.get_vocab().values()) - {tokenizer.eos_token_id})
    texts = tokenizer.backend_tokenizer.decode_batch([[digit, token] for token in tokens])
    return {token: text[1:] for token, text in zip(tokens, texts, strict=True) if characters.fullmatch(text, 1)}
