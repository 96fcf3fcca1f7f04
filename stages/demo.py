"""Sample one of the demo collections into an archive."""

import sys
from pathlib import Path

from vectorark.pipeline.demo import write_sample
from vectorark.tables.orphan import end_with_dvc

if __name__ == "__main__":
    end_with_dvc()
    collection, size = sys.argv[1:]
    write_sample(collection, int(size), Path(f"data/demo/{collection}.zip"))
