"""Find the rows of bytes that differ by at most `reach` in every column, with a k-d tree. The search is exact."""

from typing import NamedTuple

import numpy as np

from vectorark.kernels import Array, inner, kernel

_LEAF = 12  # rows
_SAMPLE = 48  # the rows of a node from which its split is chosen
_BLOCK = 32  # columns compared at once

# A node holds rows[start:end] of the tree's order. Its children are `child` and `child + 1`, or it has none and `child`
# is 0. `low` and `high` bound its values in its parent's `column`, and `least` is the lowest index of its rows.
_NODE = np.dtype([(name, "<i4") for name in ("start", "end", "child", "column", "low", "high", "least")])


class _Tree(NamedTuple):
    nodes: Array
    rows: Array
    indices: Array  # of the rows, before they were put in order


def all_neighbours(queries: Array, rows: Array, reach: int) -> Array:
    """(pairs, 2) indices into `queries` and `rows`, sorted."""
    pairs = _neighbours(queries, rows, reach, False)
    return pairs[np.lexsort(pairs.T[::-1])]


def first_neighbours(queries: Array, rows: Array, reach: int) -> Array:
    """For each query, the lowest index of a neighbour in `rows`, or -1. A crowd costs no more than one."""
    pairs, first = _neighbours(queries, rows, reach, True), np.full(len(queries), -1)
    first[pairs[:, 0]] = pairs[:, 1]
    return first


def _neighbours(queries: Array, rows: Array, reach: int, first_only: bool) -> Array:
    if not (len(queries) and len(rows)):
        return np.empty((0, 2), np.int64)
    if queries.shape[1] != rows.shape[1] or rows.shape[1] % _BLOCK:
        raise ValueError(f"rows of {queries.shape[1]} and {rows.shape[1]} bytes; both need one multiple of {_BLOCK}")
    queries, rows = (np.require(array, np.uint8, ["C", "W"]) for array in (queries, rows))
    indices = np.arange(len(rows))
    nodes = _grow(rows, indices, np.zeros(2 * len(rows), _NODE))
    # Queries that end in one leaf walk much the same nodes, which then stay in the processor's cache.
    order = np.argsort(_homes(nodes, queries), kind="stable")
    return _search(_Tree(nodes, rows[indices], indices), queries, order, reach, first_only)


@kernel
def _widest(rows: Array, indices: Array) -> tuple[int, float]:
    """The column in which a sample of the rows varies most, and its mean."""
    sums, squares, count = np.zeros(rows.shape[1], np.int64), np.zeros(rows.shape[1], np.int64), 0
    for i in range(0, len(indices), len(indices) // _SAMPLE + 1):
        row, count = rows[indices[i]], count + 1
        for column in range(len(row)):
            sums[column] += row[column]
            squares[column] += np.int64(row[column]) * row[column]
    widest = 0
    for column in range(len(sums)):
        if count * squares[column] - sums[column] ** 2 > count * squares[widest] - sums[widest] ** 2:
            widest = column
    return widest, sums[widest] / count


@kernel
def _grow(rows: Array, indices: Array, nodes: Array) -> Array:
    """Split nodes until all are small, putting `indices` in the tree's order."""
    nodes[0].end = len(rows)
    count, at = 1, 0
    while at < count:
        node = nodes[at]
        at += 1
        if node.end - node.start <= _LEAF:
            continue
        column, mean = _widest(rows, indices[node.start : node.end])
        middle = node.start
        for i in range(node.start, node.end):
            if rows[indices[i], column] < mean:
                indices[i], indices[middle] = indices[middle], indices[i]
                middle += 1
        if middle == node.start:  # the sample's rows are all the same
            middle = (node.start + node.end) // 2
        node.child, node.column = count, column
        for start, end in ((np.int64(node.start), np.int64(middle)), (np.int64(middle), np.int64(node.end))):
            child = nodes[count]
            count += 1
            child.start, child.end, child.low, child.least = start, end, 255, len(rows)
            for i in range(start, end):
                value = rows[indices[i], column]
                child.low, child.high = min(child.low, value), max(child.high, value)
                child.least = min(child.least, indices[i])
    return nodes[:count]


@kernel
def _homes(nodes: Array, queries: Array) -> Array:
    """Where each query's own leaf starts."""
    homes = np.empty(len(queries), np.int64)
    for q in range(len(queries)):
        at = 0
        while nodes[at]["child"]:
            child = nodes[at]["child"]
            at = child + (queries[q, nodes[at]["column"]] > nodes[child]["high"])
        homes[q] = nodes[at]["start"]
    return homes


@inner
def _is_within(queries: Array, q: int, rows: Array, r: int, reach: int) -> bool:
    for block in range(rows.shape[1] // _BLOCK):
        gap = np.uint8(0)
        for offset in range(_BLOCK):
            column = np.uint64(block * _BLOCK + offset)  # unsigned, so that the loop vectorises
            a, b = queries[q, column], rows[r, column]
            gap = max(gap, np.uint8(max(a, b) - min(a, b)))
        if gap > reach:
            return False
    return True


@kernel
def _search(tree: _Tree, queries: Array, order: Array, reach: int, first_only: bool) -> Array:
    nodes, rows, indices = tree
    found, waiting = [np.int64(0) for _ in range(0)], np.empty(len(nodes), np.int64)
    for q in order:
        first, depth, waiting[0] = len(rows), 1, 0
        while depth:
            depth -= 1
            node = nodes[waiting[depth]]
            if node.least >= first:
                continue
            if node.child:
                value = np.int64(queries[q, node.column])
                sooner = nodes[node.child + 1].least < nodes[node.child].least
                for child in (node.child + 1 - sooner, node.child + sooner):
                    waiting[depth] = child
                    depth += (nodes[child].low - reach <= value) & (value <= nodes[child].high + reach)
                continue
            for r in range(node.start, node.end):
                if indices[r] < first and _is_within(queries, q, rows, r, reach):
                    if first_only:
                        first = indices[r]
                    else:
                        found.append(q * len(rows) + indices[r])
        if first < len(rows):
            found.append(q * len(rows) + first)
    pairs = np.empty((len(found), 2), np.int64)
    for i in range(len(found)):
        pairs[i, 0], pairs[i, 1] = divmod(found[i], len(rows))
    return pairs
