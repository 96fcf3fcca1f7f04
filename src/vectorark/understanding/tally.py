"""From answers to counts, accuracies and intervals."""

from collections.abc import Sequence
from statistics import NormalDist, fmean
from typing import Any, NamedTuple

import numpy as np

_Z = NormalDist().inv_cdf(0.975)


class Answer(NamedTuple):
    """One question, about one writer's code."""

    writer: str
    row: int  # in the split
    question: str
    truth: bool
    characters: int | None  # of the code; None if the writer failed
    program: bool | None = None
    reply: str | None = None  # None if the model was not asked
    margin: float | None = None
    verdict: bool | None = None


def accuracy(correct: int, asked: int) -> dict[str, Any]:
    """With Wilson's 95% interval."""
    if not asked:
        return {"correct": 0, "accuracy": None, "interval": None}
    centre, reach = correct + _Z**2 / 2, _Z * (correct * (asked - correct) / asked + _Z**2 / 4) ** 0.5
    interval = [round(abs(end) / (asked + _Z**2), 4) for end in (centre - reach, centre + reach)]
    return {"correct": correct, "accuracy": round(correct / asked, 4), "interval": interval}


def of_majority(truths: Sequence[bool]) -> dict[str, Any]:
    yes, no = sum(truths), len(truths) - sum(truths)
    return {"answer": "yes" if yes > no else "no", **accuracy(max(yes, no), len(truths))}


def of_chat(answers: Sequence[Answer]) -> dict[str, Any]:
    """Over the questions that were asked. An unparsable reply is wrong."""
    asked = [one for one in answers if one.reply is not None]
    return {
        "asked": len(asked),
        "too_long": sum(one.characters is not None for one in answers) - len(asked),
        "unparsable": sum(one.verdict is None for one in asked),
        "said_yes": sum(one.verdict is True for one in asked),
        **accuracy(sum(one.verdict == one.truth for one in asked), len(asked)),
        "auc": _auc(asked),
    }


def of_writer(answers: Sequence[Answer]) -> dict[str, Any]:
    lengths = [one.characters for one in answers if one.characters is not None]
    return {
        "failed": len(answers) - len(lengths),
        "characters": round(fmean(lengths)) if lengths else None,
        "chat": of_chat(answers),
        "program": accuracy(sum(one.program == one.truth for one in answers), len(answers)),
    }


def _auc(answers: Sequence[Answer]) -> float | None:
    """How often a true question has higher odds of yes than a false one. A leaning to one answer does not move it."""
    true, false = (
        np.array([one.margin for one in answers if one.truth is truth and one.margin is not None])
        for truth in (True, False)
    )
    return round(float(np.sign(true[:, None] - false).mean() + 1) / 2, 4) if len(true) and len(false) else None
