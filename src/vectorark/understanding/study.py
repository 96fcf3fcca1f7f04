"""Ask a sample of the SHAPES questions about each writer's code, and report."""

import json
from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from vectorark.model.extra import require_train_extra
from vectorark.model.readable.shapes_data import Question, read_shapes
from vectorark.raster.trace import TraceError
from vectorark.rejection import Rejected
from vectorark.tables.errors import BuildError
from vectorark.understanding import program, tally
from vectorark.understanding.chat import Chat, Remembering, prompt_of, verdict_of
from vectorark.understanding.endpoint import Endpoint
from vectorark.understanding.params import ChatParams, StudyParams
from vectorark.understanding.tally import Answer
from vectorark.understanding.writers import Writer, writers_of

FORMAT = 1
NO_CODE = "no_code"  # the control: the question alone


def run_study(params: StudyParams, report: Path, replies: Path) -> dict[str, Any]:
    """Write `report`, and in the folder of the same name each SVG and answer. `replies` outlives the run."""
    questions, writers, folder = sample(params), writers_of(params), report.with_suffix("")
    with closing(Remembering(_chat(params.chat), replies)) as chat:
        progress = tqdm(questions.items(), "understand", unit=" questions")
        answers = [one for row, question in progress for one in _answers(chat, writers, row, question, folder)]
    own = {name: [one for one in answers if one.writer == name] for name in (NO_CODE, *writers)}
    summary = {
        "format": FORMAT,
        "chat": chat.identity,
        "questions": len(questions),
        "majority": tally.of_majority([question.answer for question in questions.values()]),
        NO_CODE: tally.of_chat(own[NO_CODE]),
        "writers": {name: tally.of_writer(own[name]) for name in writers},
    }
    _write(folder / "answers.jsonl", "".join(json.dumps(one._asdict()) + "\n" for one in answers))
    _write(report, json.dumps(summary, indent=1) + "\n")
    return summary


def sample(params: StudyParams) -> dict[int, Question]:
    """By row. A larger sample holds every smaller one of the same seed."""
    questions = read_shapes(params.shapes, params.questions.split)
    if not questions:
        raise BuildError(f"the {params.questions.split} split of {params.shapes} has no question")
    rows = np.random.default_rng(params.questions.seed).permutation(len(questions))[: params.questions.count]
    return {row: questions[row] for row in rows.tolist()}


def table_of(summary: Mapping[str, Any]) -> Iterator[str]:
    def share(result: Mapping[str, Any]) -> str:
        return (
            "{:.0%} ({:.0%} to {:.0%})".format(result["accuracy"], *result["interval"]) if result["interval"] else "-"
        )

    def asked(chat: Mapping[str, Any]) -> str:
        return "chat {}, {asked} asked, {too_long} too long, {unparsable} unparsable".format(share(chat), **chat)

    yield f"{'majority':<14}{share(summary['majority'])}"
    yield f"{NO_CODE:<14}{asked(summary[NO_CODE])}"
    for name, result in summary["writers"].items():
        yield f"{name:<14}{asked(result['chat'])}; program {share(result['program'])}"


def _chat(params: ChatParams) -> Chat:
    if params.endpoint:
        return Endpoint(params)
    require_train_extra("a local chat model", "set chat.endpoint")
    from vectorark.understanding.local import LocalModel

    return LocalModel(params)


def _answers(chat: Chat, writers: Mapping[str, Writer], row: int, question: Question, folder: Path) -> Iterator[Answer]:
    def asked(svg: str | None) -> tuple[Any, ...]:
        reply = chat.ask(prompt_of(svg, question.question))
        return (*reply, verdict_of(reply.text)) if reply else ()

    about = row, question.question, question.answer
    yield Answer(NO_CODE, *about, 0, None, *asked(None))
    for name, write in writers.items():
        try:
            board = program.board_of(svg := write(question.image))
        except (Rejected, TraceError):
            yield Answer(name, *about, None)
        else:
            _write(folder / name / f"{row:05}.svg", svg)
            yield Answer(name, *about, len(svg), program.answer(question.query, board), *asked(svg))


def _write(file: Path, text: str) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    file.unlink(missing_ok=True)  # it may be a link into DVC's cache
    file.write_text(text)
