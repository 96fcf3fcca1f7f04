"""Rows of a memory-mapped table as packed batches: sequences end to end, with no padding.

A step's rows follow from the seed and the step's number alone, whatever the number of workers or of restarts.
"""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import torch

from vectorark.model.texts import column_of, text_of
from vectorark.model.vectorizer import Vectorizer


class Pack(NamedTuple):
    tokens: torch.Tensor  # for each row: the prompt, then its target without the last token
    positions: torch.Tensor  # of each token in its own row
    lengths: list[int]
    scored: torch.Tensor  # the places in `tokens` after which a target token is due
    labels: torch.Tensor  # those target tokens
    levels: torch.Tensor  # (rows, channels, height, width) uint8


def rows_of_step(step: int, rows: int, batch_size: int, seed: int) -> list[int]:
    """Steps count from 1. Each pass over the table holds every row once, in a new order."""
    places = (divmod(place, rows) for place in range((step - 1) * batch_size, step * batch_size))
    return [int(_order(rows, seed, epoch)[place]) for epoch, place in places]


@lru_cache(maxsize=2)
def _order(rows: int, seed: int, epoch: int) -> np.ndarray:
    return np.random.default_rng((seed, epoch)).permutation(rows)


class Loader:
    def __init__(self, table: pa.Table, vectorizer: Vectorizer, pack_tokens: int, rank: int = 0, workers: int = 1):
        self._images, self._texts = table["image"], table[column_of(vectorizer.writes)]
        self._writes, self._levels = vectorizer.writes, vectorizer.levels
        self._target, self._prompt = vectorizer.target, vectorizer.prompt()
        self._pack_tokens, self._rank, self._workers = pack_tokens, rank, workers

    def packs(self, rows: Sequence[int]) -> list[Pack]:
        """This worker's share of the rows. One that is longer than a pack goes alone, whole."""
        groups: list[list[tuple[int, list[int]]]] = []
        room: list[int] = []
        for row, text in self._share(rows):
            target = self._target(text_of(text, self._writes))
            length = len(self._prompt) + len(target) - 1
            first = next((index for index, left in enumerate(room) if left >= length), len(room))
            if first == len(room):
                groups.append([])
                room.append(self._pack_tokens)
            groups[first].append((row, target))
            room[first] -= length
        return list(map(self._pack, groups))

    def ahead(self, batches: Iterable[Sequence[int]]) -> Iterator[list[Pack]]:
        """The packs of each batch, made while the one before is in use."""
        with ThreadPoolExecutor(1) as thread:
            for due, _ in pairwise(chain((thread.submit(self.packs, rows) for rows in batches), [None])):
                assert due is not None
                yield due.result()

    def _share(self, rows: Sequence[int]) -> Iterator[tuple[int, str]]:
        """Longest first, each to the worker with the least text so far."""
        loads = np.zeros(self._workers)
        for row, text in sorted(((row, self._texts[row].as_py()) for row in rows), key=lambda pair: -len(pair[1])):
            worker = loads.argmin()
            loads[worker] += len(self._prompt) + len(text)
            if worker == self._rank:
                yield row, text

    def _pack(self, group: Sequence[tuple[int, list[int]]]) -> Pack:
        prompt, targets = np.array(self._prompt), [np.array(target) for _, target in group]
        lengths = [len(prompt) + len(target) - 1 for target in targets]
        tokens = np.concatenate([part for target in targets for part in (prompt, target[:-1])])
        positions = np.concatenate([np.arange(length) for length in lengths])
        scored, labels = np.flatnonzero(positions >= len(prompt) - 1), np.concatenate(targets)
        levels = self._levels([self._images[row]["bytes"].as_py() for row, _ in group])
        tensor = torch.from_numpy
        return Pack(tensor(tokens), tensor(positions), lengths, tensor(scored), tensor(labels), levels)
