"""Sample one of the demo collections into an archive."""

import sys
from pathlib import Path

from vectorark.pipeline.demo import write_sample

if __name__ == "__main__":
    collection, size = sys.argv[1:]
    write_sample(collection, int(size), Path(f"data/demo/{collection}.zip"))
