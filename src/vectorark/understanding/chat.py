"""What is asked of a chat model, and what comes back."""

import json
import re
import sqlite3
from pathlib import Path
from typing import NamedTuple, Protocol

from vectorark.tables.errors import BuildError
from vectorark.tables.store import digest_of

FORMAT = 1
# Some chat templates open the tag themselves, so that a reply only closes it.
_THOUGHTS = re.compile(r"\A.*</think>|<think>.*", re.DOTALL)


class Reply(NamedTuple):
    text: str
    margin: float | None = None  # the log-odds of yes against no, if they can be had


class Chat(Protocol):
    @property
    def identity(self) -> dict[str, object]:
        """All that a reply depends on, but for the prompt."""

    def ask(self, prompt: str) -> Reply | None:
        """None if the prompt is too long for the model."""


def prompt_of(svg: str | None, question: str) -> str:
    code = f"This SVG draws them:\n\n{svg.strip()}\n\n" if svg else ""
    scene = "Red, green and blue circles, squares and triangles lie on a 3 by 3 grid."
    rule = "Above, below, left and right mean in the very next cell."
    return f"{scene} {rule} {code}Question: {question}?\nAnswer yes or no."


def verdict_of(text: str) -> bool | None:
    """A reply that starts with yes or no, or that has only one of them, or None."""
    words = re.findall("[a-z]+", _THOUGHTS.sub("", text).lower())
    said = {"yes", "no"}.intersection(words)
    if words and words[0] in said:
        return words[0] == "yes"
    return "yes" in said if len(said) == 1 else None


class Remembering:
    """Stores each reply as it comes, so that an interrupted run goes on, and no question is paid for twice."""

    def __init__(self, chat: Chat, file: Path) -> None:
        self._chat, self.identity = chat, chat.identity
        file.parent.mkdir(parents=True, exist_ok=True)
        try:
            self._replies = sqlite3.connect(file, isolation_level=None)
            self._replies.execute("CREATE TABLE IF NOT EXISTS replies (key PRIMARY KEY, reply)")
        except sqlite3.Error as error:
            raise BuildError(f"cannot use {file}: {error}; deleting it loses only the stored replies") from None

    def ask(self, prompt: str) -> Reply | None:
        key = digest_of([FORMAT, self.identity, prompt])
        if known := self._replies.execute("SELECT reply FROM replies WHERE key = ?", [key]).fetchone():
            return Reply(*json.loads(known[0]))
        if reply := self._chat.ask(prompt):  # a refusal is not stored, as the limit may be raised
            self._replies.execute("INSERT OR REPLACE INTO replies VALUES (?, ?)", [key, json.dumps(reply)])
        return reply

    def close(self) -> None:
        self._replies.close()
