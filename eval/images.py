"""List a folder of images that is scored against itself."""

import sys
from pathlib import Path

from vectorark.scoring.listing import list_images
from vectorark.settings import load_settings
from vectorark.tables.errors import reported

if __name__ == "__main__":
    with reported():
        name = sys.argv[1]
        list_images(Path(load_settings().evaluate.images[name]), Path(f".vectorark/images/{name}.json"))
