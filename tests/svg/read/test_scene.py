"""Mutated cases are read or rejected, and nothing else."""

import random
import re
from collections import Counter
from pathlib import Path

from vectorark.rejection import Rejected
from vectorark.svg.normalise import normalise

FILES = [file.read_bytes() for file in sorted((Path(__file__).parents[2] / "cases").glob("*.svg"))]
VALUES = b"0 -1 1e-40 1e14 1e999 NaN 50% 3em . inherit none auto calc(1px/0) var(--a) ( ) , ; }".split()
ATTRIBUTES = [found for data in FILES for found in re.findall(rb' [a-zA-Z-]+="[^"&]*"', data)]
ELEMENTS = [found for data in FILES for found in re.findall(rb"<[a-z][^<>&]*/>", data)]
# Where to cut, and what may go there.
MUTATIONS = [
    (rb"(?<![\w/#])-?[0-9.]+", VALUES),
    (rb'(?<==")[^"]*(?="[ />])', VALUES),
    (rb'(?<=")(?=/?>)', ATTRIBUTES),
    (rb"(?<=>)(?=\s*<)", ELEMENTS),
]


def mutated(data: bytes, rng: random.Random) -> bytes:
    pattern, replacements = rng.choice(MUTATIONS)
    start, end = rng.choice([match.span() for match in re.finditer(pattern, data)] or [(0, 0)])
    return data[:start] + rng.choice(replacements) + data[end:]


def test_mutated_files_raise_nothing_but_rejected():
    rng, outcomes = random.Random(0), Counter()
    for data in FILES * 4:
        try:
            outcomes["kept"] += len(normalise(mutated(mutated(data, rng), rng)).paints) > 0
        except Rejected as rejection:
            outcomes[rejection.reason] += 1
    assert outcomes["kept"] > len(FILES)
    assert len(outcomes) > 4
