"""A folder's images and their hashes, in a file that a stage can depend on wherever the folder is."""

import json
from pathlib import Path

from vectorark.scoring.matching import IMAGES, files_in
from vectorark.tables.errors import BuildError
from vectorark.tables.store import file_digest

MAX_IMAGE_BYTES = 256 * 2**20


def list_images(folder: Path, listing: Path) -> None:
    if not (files := files_in(folder, IMAGES) if folder.is_dir() else []):
        raise BuildError(f"evaluate.images: {folder} is not a folder that holds {', '.join(IMAGES)} files")
    for file in files:
        if (folder / file).stat().st_size > MAX_IMAGE_BYTES:
            raise BuildError(f"evaluate.images: {folder / file} is over {MAX_IMAGE_BYTES // 2**20} MiB")
    listing.parent.mkdir(parents=True, exist_ok=True)
    listing.write_text(json.dumps({file.as_posix(): file_digest(folder / file) for file in files}, indent=1) + "\n")
