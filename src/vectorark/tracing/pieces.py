"""The connected pieces of a map of numbers, and the borders between them."""

import numpy as np

from vectorark.kernels import Array, kernel
from vectorark.raster.merge import root

NEIGHBOURS = (np.s_[:-1], np.s_[1:]), (np.s_[:, :-1], np.s_[:, 1:])


def pieces_of(numbers: Array) -> Array:
    """Labels in reading order. Pieces that meet only at a corner are two."""
    return _labels(np.ascontiguousarray(numbers, np.int32))


def borders_of(labels: Array, rgba: Array) -> Array:
    """Rows of (label, label, length, summed contrast)."""
    pairs, steps = [], []
    for before, after in NEIGHBOURS:
        at = np.nonzero(labels[before] != labels[after])
        a, b = labels[before][at].astype(np.int64), labels[after][at]
        pairs.append(np.minimum(a, b) << 32 | np.maximum(a, b))
        steps.append(np.abs(rgba[before][at].astype(int) - rgba[after][at]).sum(axis=1))
    keys, borders, lengths = np.unique(np.concatenate(pairs), return_inverse=True, return_counts=True)
    return np.column_stack([*np.divmod(keys, 1 << 32), lengths, np.bincount(borders, np.concatenate(steps))]).astype(
        int
    )


@kernel
def joined(count: int, pairs: Array) -> Array:
    """For each of `count` things, one that stands for all that the pairs join it to."""
    parents = np.arange(count, dtype=np.int32)
    for i in range(len(pairs)):
        parents[root(parents, pairs[i, 0])] = root(parents, pairs[i, 1])
    for thing in range(count):
        parents[thing] = root(parents, thing)
    return parents


@kernel
def _labels(numbers: Array) -> Array:
    height, width = numbers.shape
    parents, labels, count = np.empty(numbers.size, np.int32), np.empty_like(numbers), 0
    for y in range(height):
        for x in range(width):
            at = y * width + x
            parents[at] = parents[at - 1] if x and numbers[y, x - 1] == numbers[y, x] else at
            if y and numbers[y - 1, x] == numbers[y, x]:
                a, b = root(parents, at), root(parents, at - width)
                parents[max(a, b)] = min(a, b)
    for at in range(numbers.size):
        first = root(parents, at)
        labels[at // width, at % width] = count if first == at else labels[first // width, first % width]
        count += first == at
    return labels
