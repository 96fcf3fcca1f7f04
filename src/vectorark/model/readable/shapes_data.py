"""SHAPES (Andreas et al. 2016), as the n2nmn repository keeps it: coloured shapes on a 3×3 grid, with questions."""

import io
import re
import zipfile
import zlib
from pathlib import Path
from typing import NamedTuple, TypeAlias

import cv2
import numpy as np

from vectorark.kernels import Array
from vectorark.tables.errors import BuildError

SIZE, GRID = 128, 3
_CELL = 10
_MAX_BYTES = 2**27  # the largest published file has 37 MB
_STEMS = {"train": ("train.large", "train.med", "train.small", "train.tiny"), "validation": ("val",)}
_PICTURES = ".input.npy"
_ANSWERS = {"true": True, "false": False}

Query: TypeAlias = "str | tuple[Query, ...]"


class Question(NamedTuple):
    image: Array  # (128, 128, 3) uint8 RGB, on white
    question: str  # "is a green shape right of a blue shape"
    answer: bool
    query: Query  # ("is", "green", ("right_of", "blue"))


def read_shapes(path: str | Path, split: str) -> list[Question]:
    """`path` is a zip or a folder. `split` is train (the largest there), validation, test, or a stem such as `val`."""
    path = Path(path)
    try:
        if path.is_dir():
            return _read(path, split)
        with zipfile.ZipFile(path) as archive:
            folders = [name.rpartition("/")[0] for name in archive.namelist() if name.endswith(_PICTURES)]
            folder = min(folders, key=len, default="")
            return _read(zipfile.Path(archive, folder and f"{folder}/"), split)
    except (OSError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise BuildError(f"cannot read SHAPES from {path}: {error}") from None


def parse_query(text: str) -> Query:
    stack: list[list[Query]] = [[]]
    for token in re.findall(r"[()]|[^\s()]+", text):
        if token == "(":
            stack.append([])
        elif token != ")":
            stack[-1].append(token)
        elif len(stack) > 1:
            inner = tuple(stack.pop())
            stack[-1].append(inner)
        else:
            raise ValueError(f"{text[:80]!r} closes a bracket that is not open")
    if len(stack) != 1 or len(stack[0]) != 1:
        raise ValueError(f"{text[:80]!r} is not one query")
    return stack[0][0]


def _read(folder: Path | zipfile.Path, split: str) -> list[Question]:
    present = sorted(file.name.removesuffix(_PICTURES) for file in folder.iterdir() if file.name.endswith(_PICTURES))
    stem = next((stem for stem in (split, *_STEMS.get(split, ())) if stem in present), None)
    if stem is None:
        raise ValueError(f"it has no {split}{_PICTURES}; its splits are: {', '.join(present) or 'none'}")
    images = _pictures(_bytes(folder / f"{stem}{_PICTURES}"))
    texts = (_bytes(folder / f"{stem}.{suffix}").decode() for suffix in ("query_str.txt", "output", "query"))
    questions, answers, queries = ([line.strip() for line in text.strip().splitlines()] for text in texts)
    if len({len(images), len(questions), len(answers), len(queries)}) > 1:
        counts = f"{len(questions)} questions, {len(answers)} answers and {len(queries)} queries"
        raise ValueError(f"{stem} has {len(images)} pictures, {counts}")
    if odd := set(answers).difference(_ANSWERS):
        raise ValueError(f"{stem}.output holds {min(odd)[:80]!r}, which is neither true nor false")
    rows = zip(images, questions, answers, queries, strict=True)
    return [Question(_on_white(bgr), text, _ANSWERS[answer], parse_query(query)) for bgr, text, answer, query in rows]


def _bytes(file: Path | zipfile.Path) -> bytes:
    if not file.is_file():
        raise ValueError(f"{file.name} is missing")
    with file.open("rb") as stream:
        data = stream.read(_MAX_BYTES + 1)
    if len(data) > _MAX_BYTES:
        raise ValueError(f"{file.name} has more than {_MAX_BYTES:,} bytes")
    return data


def _pictures(data: bytes) -> Array:
    """The header is checked first, so nothing is unpickled, and nothing allocated on its word."""
    stream, npy = io.BytesIO(data), np.lib.format
    read_header = npy.read_array_header_1_0 if npy.read_magic(stream) == (1, 0) else npy.read_array_header_2_0
    shape, by_columns, dtype = read_header(stream)
    if dtype != np.uint8 or shape[1:] != (GRID * _CELL, GRID * _CELL, 3):
        raise ValueError(f"the pictures are {dtype} of shape {shape}, not uint8 of shape (N, 30, 30, 3)")
    return np.frombuffer(data, np.uint8, offset=stream.tell()).reshape(shape, order="F" if by_columns else "C")


def _on_white(bgr: Array) -> Array:
    """A cell holds one shape on black, so a pixel's coverage is its brightness over that of the cell's brightest."""
    cells = bgr[..., ::-1].reshape(GRID, _CELL, GRID, _CELL, 3).astype(np.float32)
    brightness = cells.max(axis=4, keepdims=True)
    coverage = brightness / np.maximum(brightness.max(axis=(1, 3), keepdims=True), 1)
    small = (cells + 255 * (1 - coverage)).reshape(bgr.shape)
    return cv2.resize(small, (SIZE, SIZE), interpolation=cv2.INTER_CUBIC).round().clip(0, 255).astype(np.uint8)
