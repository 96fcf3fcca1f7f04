"""The files of a corpus, for the benchmarks beside this module."""

import random
import zipfile


def read_corpus(corpus, rows=None):
    """(name, bytes) of each SVG in a zip or a folder, or of a seeded sample."""
    root = corpus if corpus.is_dir() else zipfile.Path(corpus)
    names = (str(path.relative_to(corpus)) for path in corpus.rglob("*")) if corpus.is_dir() else root.root.namelist()
    names = sorted(name for name in names if name.endswith(".svg"))
    if rows is not None:
        names = random.Random(0).sample(names, min(rows, len(names)))
    return [(name, (root / name).read_bytes()) for name in names]
