"""Share a benchmark's files among the cores."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import cv2

from vectorark.rejection import Rejected
from vectorark.tables.local import cores

WARM_UP_FILES = 3


def map_files(work, files, **options):
    """(name, result) for each (name, bytes), in order. The result of a file that is rejected is its `Rejected`.

    The first few are also done before the fork, so that no process is timed while it loads the kernels.
    """
    cv2.setNumThreads(1)
    attempt = partial(_attempt, partial(work, **options))
    for file in files[:WARM_UP_FILES]:
        attempt(file)
    with ProcessPoolExecutor(cores(), multiprocessing.get_context("fork")) as pool:
        yield from pool.map(attempt, files, chunksize=4)


def accepted(outcomes):
    return {name: result for name, result in outcomes if not isinstance(result, Rejected)}


def _attempt(work, file):
    name, data = file
    try:
        return name, work(data)
    except Rejected as rejection:
        return name, rejection
